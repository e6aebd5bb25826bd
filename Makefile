BIN := .venv/bin
BASE := HEAD

.PHONY: install demo check test test-compiled test-uncompiled test-long test-image test-tools test-setup lint translations compile clean

# Without a compiler the engine runs from source, and without a sandbox only house bots play.
install:
	@scripts/system-packages compiler sandbox || echo "Going on without them." >&2
	@scripts/install

demo: install
	@$(BIN)/arena demo

test-tools:
	@scripts/system-packages compiler sandbox postgresql pgbouncer redis chromium node openssl iproute
	@scripts/seaweedfs

test-setup: test-tools
	@scripts/install --group test --group peers

# The quick tests of what differs from BASE. Installing recompiles any module that has changed.
check: test-setup lint
	tests=$$(scripts/affected-tests $(BASE)) && \
		$(BIN)/pytest -q -n 3 --dist worksteal -m 'not long and not servers' $$tests

test: test-setup
	@$(MAKE) --no-print-directory -j 2 test-compiled test-uncompiled

# Four processes fill two cores, as many tests wait on servers. Left to reorder the files, xdist
# would start those with the fewest tests, which are the slowest, last.
test-compiled:
	$(BIN)/pytest -n 4 --dist loadfile --no-loadscope-reorder

# At a low priority, it takes the time in which the other tests all wait.
test-uncompiled:
	nice $(BIN)/pytest -q -n 2 --timeout 3600 -p tests.uncompiled tests/engine

test-long: test-setup
	$(BIN)/pytest -n 3 --dist worksteal -m long --timeout 3600

# Builds the Dockerfile and runs it; see docs/operators/docker.md.
test-image: test-setup
	@scripts/system-packages buildah
	$(BIN)/pytest --timeout 3600 tests/end_to_end/image_check.py

lint:
	@scripts/install --group lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Brings the Turkish catalogue up to date with the source, and names what lacks Turkish.
translations:
	@$(BIN)/python scripts/translations.py

# After an edit to a compiled module: rebuilds only what changed. Needs `make lint`'s packages.
compile:
	$(BIN)/python setup.py --quiet build_ext --inplace

clean:
	rm -rf build
	find engine bots workers -name '*.so' -delete
