PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/pip install -c constraints.txt
# CRF=1 adds the dense CRF, the only part that needs a compiler.
INSTALLED := .venv/installed $(if $(filter 1,$(CRF)),.venv/installed-crf)

.PHONY: demo test setup

demo: setup
	$(BIN)/histnet-mm demo

test: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -n 2 --dist loadfile

setup: $(INSTALLED)

# The build of OpenCV that mmengine requires does not load on a server without libGL.
.venv/installed: setup.py constraints.txt histnet_mm/mmcv_ops/finder.py
	$(PYTHON) -m venv .venv
	$(PIP) -e '.[onnx,test]'
	$(BIN)/python -c 'import cv2' 2>/dev/null || $(PIP) --force-reinstall --no-deps opencv-python-headless
	touch $@

.venv/installed-crf: .venv/installed
	$(PIP) -e '.[crf]'
	touch $@
