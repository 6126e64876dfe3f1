# `make demo`: the main job on the simulation, from recording to the line of a desync.

DEMO_LOG := $(BUILD)/demo.rtk
# Shows a command as a user would type it, then runs it with the built programs first on PATH.
demo_step = @printf '\n$$ %s\n' "$(1)"; PATH="$(abspath $(BUILD)):$$PATH"; $(1)

.PHONY: demo
demo: deps ## record boids, replay them, and bisect a desync to its source line
	+@$(MAKE) $(PARALLEL) $(BUILD)/retick $(BUILD)/retick-sim
	$(call demo_step,retick record -o $(DEMO_LOG) -- retick-sim boids --frames 600)
	$(call demo_step,retick replay $(DEMO_LOG))
	$(call demo_step,retick bisect $(DEMO_LOG) --left retick-sim --right 'retick-sim --hazard float'); \
		test $$? = 1 # the sides must diverge
