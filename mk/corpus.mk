# The golden logs in corpora/.

.PHONY: corpus
corpus: $(addprefix $(BUILD)/,retick retick-sim retick-world) ## renew the golden logs; ONLY=boids picks some
	@mk/corpus $(BUILD) '$(ONLY)'
