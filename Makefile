# Each target installs what it lacks, builds under build/, and runs. See CONTRIBUTING.md.

BUILD := build
VENV := $(BUILD)/venv
PYTHON := $(VENV)/bin/python
PREFIX := $(abspath $(BUILD))/prefix
DIST := $(abspath $(BUILD))/dist
JOBS := $(shell nproc)
SECONDS := 600

BUILD_PACKAGES := gcc libc6-dev cmake libcsv-dev libjansson-dev zlib1g-dev libopenblas0
PYTHON_PACKAGES := python3-dev python3-venv
TEST_PACKAGES := $(BUILD_PACKAGES) $(PYTHON_PACKAGES) ninja-build libcmocka-dev clang \
                 libclang-rt-dev clang-format clang-tidy g++ pkgconf groff-base
DEB_PACKAGES := dpkg-dev file
ARM_PACKAGES := cmake ninja-build gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user

C_FILES := $(shell find include src cli python tests fuzz examples -name '*.[ch]')
TEST_JOBS := lint test-release test-address test-threads test-python

# The 512-bit kernels run on AVX2 where the processor lacks AVX-512.
EMULATE := $(shell grep -qs avx512dq /proc/cpuinfo && echo OFF || echo ON)
CTEST := ctest --output-on-failure --no-tests=error -j $(JOBS) --test-dir

# $(call configure,NAME,COMPILER,OPTIONS) sets up build/NAME with the C tests.
configure = cmake -S . -B $(BUILD)/$(1) -G Ninja --log-level=WARNING -DCMAKE_C_COMPILER=$(2) \
            -DBIJEX_TESTS=ON -DBIJEX_WERROR=ON -DBIJEX_EMULATE_AVX512=$(EMULATE) $(3)
comma := ,
sanitize = -DCMAKE_BUILD_TYPE=None \
           -DCMAKE_C_FLAGS="-O1 -g1 -fsanitize=$(1) -fno-sanitize-recover=all"

DEMO_PLAN := $(BUILD)/bijex plan examples/telescopes/costs.csv --tasks examples/telescopes/tasks.csv

.NOTPARALLEL:
.PHONY: demo test $(TEST_JOBS) test-packages test-arm test-limits fuzz bench format clean tools \
        command release dist deb package

demo: command
	@printf '\nPlan a night on four telescopes:\n'
	$(DEMO_PLAN) --sensors examples/telescopes/sensors.csv --output $(BUILD)/plan.csv
	@printf '\nA storm closes Ridge. Plan again, moving little, and draw it:\n'
	$(DEMO_PLAN) --sensors examples/telescopes/sensors-storm.csv --previous $(BUILD)/plan.csv \
	    --change-penalty 5 --plot $(BUILD)/plan.svg
	@printf '\nThe changes are drawn in $(BUILD)/plan.svg.\n'

test: $(TEST_JOBS)
	@echo "All tests passed."

release: tools
	$(call configure,release,gcc)
	cmake --build $(BUILD)/release

test-release: release
	scripts/check-libraries $(BUILD)/release
	$(CTEST) $(BUILD)/release
	BIJEX_COMMAND=$(BUILD)/release/bijex $(PYTHON) -m pytest -q tests/cli/faults
	rm -rf $(PREFIX)
	cmake --install $(BUILD)/release --prefix $(PREFIX) >/dev/null
	tests/packages/check-prefix $(PREFIX)

test-address: tools
	$(call configure,address,clang,$(call sanitize,address$(comma)undefined) -DBIJEX_FUZZ=ON)
	cmake --build $(BUILD)/address
	$(CTEST) $(BUILD)/address
	BIJEX_COMMAND=$(BUILD)/address/bijex $(PYTHON) -m pytest -q tests/cli --ignore tests/cli/faults

test-threads: tools
	$(call configure,threads,gcc,$(call sanitize,thread) -DBIJEX_LINEAR_ONLY=ON)
	cmake --build $(BUILD)/threads
	scripts/check-libraries $(BUILD)/threads --linear-only
	$(CTEST) $(BUILD)/threads -R '_threads\.baseline'

test-python: release package
	BIJEX_COMMAND=$(BUILD)/release/bijex $(PYTHON) -m pytest -q tests --ignore tests/cli

test-packages: tools dist deb test-arm
	@scripts/install-packages git
	tests/packages/check-python $(DIST)/*.whl
	tests/packages/check-python $(DIST)/*.tar.gz
	tests/packages/check-python git+file://$(CURDIR)@$$(git rev-parse HEAD)
	rm -rf $(PREFIX)
	dpkg-deb --extract $(DIST)/*.deb $(PREFIX)
	tests/packages/check-prefix $(PREFIX)/usr
	@echo "All packages work."

test-arm:
	@scripts/install-packages $(ARM_PACKAGES)
	@scripts/unpack-foreign arm64 $(BUILD)/arm-root libcmocka0 libcmocka-dev
	cmake -S . -B $(BUILD)/arm -G Ninja --log-level=WARNING --toolchain cmake/aarch64.cmake \
	    -DBIJEX_TESTS=ON -DBIJEX_WERROR=ON -DBIJEX_COMMAND=OFF \
	    -DCMAKE_PREFIX_PATH=$(abspath $(BUILD))/arm-root/usr
	cmake --build $(BUILD)/arm
	$(CTEST) $(BUILD)/arm -R '_(assign|formats|plan|report|verify).*\.baseline'

test-limits: tools command
	BIJEX_AT_LIMITS=1 BIJEX_COMMAND=$(BUILD)/bijex $(PYTHON) -m pytest -q tests/cli/faults/test_limits.py

fuzz: tools
	$(call configure,fuzz,clang,$(call sanitize,address$(comma)undefined$(comma)fuzzer-no-link) \
	    -DBIJEX_FUZZ=ON -DBIJEX_TESTS=OFF)
	cmake --build $(BUILD)/fuzz
	scripts/fuzz $(BUILD)/fuzz $(SECONDS) $(TARGETS)

lint: tools
	clang-format --dry-run --Werror $(C_FILES)
	$(PYTHON) -m ruff check
	$(PYTHON) -m ruff format --check
	$(PYTHON) -m mypy
	$(PYTHON) scripts/check_includes.py
	$(call configure,lint,clang,-DBIJEX_FUZZ=ON -DBIJEX_PYTHON=ON -DPython_EXECUTABLE=$(abspath $(PYTHON)))
	$(PYTHON) scripts/tidy.py $(BUILD)/lint

format: tools
	clang-format -i $(C_FILES)
	$(PYTHON) -m ruff format

# lapx installs itself under the name lap, so it gets a folder of its own.
bench: package command
	@scripts/install-extras $(VENV) bench
	@test -d $(BUILD)/lapx || $(PYTHON) -m pip install --no-deps --target $(BUILD)/lapx lapx
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE OPENBLAS_NUM_THREADS=1 \
	    $(PYTHON) bench/run.py --lapx $(BUILD)/lapx --command $(BUILD)/bijex $(ARGS)

command:
	@scripts/install-packages $(BUILD_PACKAGES)
	cmake -S . -B $(BUILD) --log-level=WARNING
	cmake --build $(BUILD) -j $(JOBS) -- --no-print-directory

tools:
	@scripts/install-packages $(TEST_PACKAGES)
	@scripts/install-extras $(VENV) test lint

# The wheel is built from the sdist, so a file that the sdist lacks is noticed.
dist:
	@scripts/install-packages gcc libc6-dev cmake ninja-build $(PYTHON_PACKAGES)
	@scripts/install-extras $(VENV) package
	rm -f $(DIST)/*.whl $(DIST)/*.tar.gz
	$(PYTHON) -m build --outdir $(DIST)

deb: command
	@scripts/install-packages $(DEB_PACKAGES)
	rm -f $(DIST)/*.deb
	cpack --config $(BUILD)/CPackConfig.cmake -B $(DIST)

package: dist
	$(PYTHON) -m pip install --quiet --disable-pip-version-check --force-reinstall --no-deps \
	    $(DIST)/*.whl

clean:
	rm -rf $(BUILD)
