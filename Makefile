REQUEST ?= Cut this into a 30-second highlight with subtitles and upbeat music
SECONDS ?= 180
RIVALS := target/bench-venv
SAMPLE := target/sample.mp4
PROGRAM := target/release/clipwright
PYTHON := target/venv/bin/python
TEST := cargo test --locked --workspace --all-features
STUDIO := crates/clipwright/studio

# The CLI tests that also run on the newest FFmpeg. conda-forge's build has no zscale, and so cannot edit HDR footage.
EDIT_TESTS := channels:: colour_tags:: damage:: edits:: effects:: format_changes:: inputs:: photos:: subtitles::
HDR_TESTS := inputs::hlg inputs::pq

# Homebrew does not put ffmpeg-full on PATH, and the scripts need it there.
KEG := $(firstword $(wildcard $(addsuffix /opt/ffmpeg-full/bin,$(HOMEBREW_PREFIX) /opt/homebrew /usr/local)))
export PATH := $(if $(KEG),$(KEG):)$(PATH)

# Read by the shell from the environment, so that quotes and spaces in them stay text.
export REQUEST VIDEO

.PHONY: run fuzz test test-cluster test-newest-ffmpeg lint bench bench-cluster bench-tighten bench-agent bench-replay bench-service bench-memory bench-sight prompt-vectors intent-model build deps checkers footage

## Runs REQUEST on VIDEO, or on a generated sample.
run: build footage
	$(PROGRAM) run "$$REQUEST" -- "$${VIDEO:-$(SAMPLE)}"

## The ignored tests need real recordings, in the folder that CLIPWRIGHT_CORPUS names. One of them also needs the
## server that scripts/with-llama-server starts.
test: deps
	$(TEST) --no-fail-fast -- --skip on_a_cluster --skip development_questions \
	  $(if $(CLIPWRIGHT_CORPUS),--include-ignored) $(if $(CLIPWRIGHT_LLAMA_URL),,--skip llama_server)
	$(MAKE) checkers
	set -e; for check in scripts/check_*.py; do $(PYTHON) -B $$check target/debug/clipwright; done

## Starts Temporal, PostgreSQL and SeaweedFS on loopback, and tries the cluster on them. It needs micromamba.
test-cluster: deps checkers
	$(TEST) --no-run
	PYTHONPATH=scripts $(PYTHON) -B -m cluster.check target/debug/clipwright $(TEST) --test stores -- --ignored

## Runs a short set of edits on conda-forge's newest FFmpeg. It needs micromamba.
test-newest-ffmpeg: deps
	scripts/with-newest-ffmpeg $(TEST) --test cli -- $(EDIT_TESTS) $(addprefix --skip ,hand_edits:: stored_edits:: $(HDR_TESTS))

## The later clippy runs are without the cluster, and of the library without its default features.
lint: deps
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-features --all-targets -- -D warnings
	cargo clippy --locked --workspace --all-targets -- -D warnings
	cargo clippy --locked -p clipwright --no-default-features --lib --examples -- -D warnings
	! cargo tree --locked -p clipwright --no-default-features --features server --edges normal | grep clipwright-media
	$(MAKE) checkers
	shellcheck $(filter-out %.py %.toml %.txt %/benchmark %/cluster,$(wildcard scripts/*)) .ci/run
	$(PYTHON) -m ruff check --no-cache scripts
	$(PYTHON) -m ruff format --no-cache --check scripts
	$(PYTHON) -m mypy --strict --ignore-missing-imports --cache-dir target/mypy scripts
	scripts/lint-deploy
	npm ci --silent --prefix $(STUDIO)
	npm run lint --silent --prefix $(STUDIO)

## Times REQUEST on VIDEO against FFmpeg, PySceneDetect and faster-whisper. PARTS names some of: edits hand-edits long shots speech.
bench: build footage
	scripts/install-dependencies python3-venv time
	python3 -m venv $(RIVALS)
	$(RIVALS)/bin/pip install --quiet --requirement scripts/requirements-bench.txt
	PYTHONPATH=scripts $(RIVALS)/bin/python -B -m benchmark $(PROGRAM) "$$REQUEST" "$${VIDEO:-$(SAMPLE)}" $(PARTS)

## Measures the choice of moments, search, names and crops on the corpus. PARTS names some of: events captions searches names crops.
bench-sight: build checkers
	PYTHONPATH=scripts $(PYTHON) -B -m benchmark.sight $(PROGRAM) "$$CLIPWRIGHT_CORPUS/media" $(PARTS)

## Feeds each parser spoiled input for SECONDS.
fuzz: deps
	CLIPWRIGHT_FUZZ_SECONDS=$(SECONDS) $(TEST) --no-fail-fast fuzzed_

## Times tightening VIDEO against a plain FFmpeg encode, and compares its memory with that for ten times the length.
bench-tighten: build footage
	scripts/install-dependencies time
	scripts/bench-tighten $(PROGRAM) "$${VIDEO:-$(SAMPLE)}"

## Measures what the harness costs for each step, beside the OpenAI Agents SDK.
bench-agent: build $(PYTHON)
	scripts/install-dependencies time
	$(PYTHON) -m pip install --quiet openai-agents==0.30.0
	$(PYTHON) scripts/bench_agent.py $(PROGRAM)

## Times the replay of a log of 10,000 events, and of one ten times as long.
bench-replay: build
	cargo build --locked --release --example long_session
	scripts/bench-replay $(PROGRAM) target/release/examples/long_session

## Runs 1,000 streamed sessions at once, stalls a client, and asks for health during a render.
bench-service: build checkers
	$(PYTHON) -B scripts/bench_service.py $(PROGRAM)

## Times REQUEST on VIDEO on a cluster against one machine, and a batch of edits on two workers against one.
bench-cluster: deps checkers footage
	cargo build --locked --release --features cluster
	PYTHONPATH=scripts $(PYTHON) -B -m cluster.bench $(PROGRAM) "$$REQUEST" "$${VIDEO:-$(SAMPLE)}"

## Times a search of 100,000 entries, embedding aside.
bench-memory: deps
	cargo run --locked --release -p clipwright-memory --example search_speed

## Embeds the texts in crates/media/data/sight again. Run it after a change to them.
prompt-vectors: deps
	cargo run --locked -p clipwright-media --example prompt_vectors

## Fits the classifiers of requests to the examples in crates/editor/data/intents again. Run it after a change to them.
intent-model: deps
	cargo run --locked -p clipwright-editor --example fit_intents

build: deps
	cargo build --locked --release

deps:
	@scripts/install-dependencies

## What the checks and linters need. `make lint` also needs Node.js.
checkers: $(PYTHON)
	scripts/install-dependencies chromium prometheus shellcheck
	$(PYTHON) -m pip install --quiet --requirement scripts/requirements.txt

footage: $(if $(VIDEO),,$(SAMPLE))

$(SAMPLE): scripts/make-sample | deps
	scripts/make-sample $@

$(PYTHON):
	scripts/install-dependencies python3-venv
	python3 -m venv target/venv
