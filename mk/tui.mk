# The terminal UI's tests and its picture.

$(BUILD)/tests/tui: | $(BUILD)/tests/faulty

.PHONY: picture
picture: $(BUILD)/retick $(BUILD)/retick-sim ## redraw docs/tui*.svg from the real screen, in tmux
	mk/draw-screen $(BUILD) docs
