VERSION   ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
PLATFORMS ?= linux/amd64 linux/arm64 linux/s390x linux/ppc64le darwin/amd64 darwin/arm64 windows/amd64
TESTFLAGS ?=

# ./... leaves testdata out.
PACKAGES = ./... ./testdata/rig ./testdata/indexed ./testdata/sample/... ./testdata/bench
DEMO = bin/reldex --index .demo/index

.PHONY: build demo test lint docs bench bench-large dist clean

build:
	CGO_ENABLED=0 go build -ldflags '-X main.release=$(VERSION)' -o bin/ ./cmd/reldex

demo: build
	rm -rf .demo
	go run ./testdata/sample/write .demo
	$(DEMO) ingest --offline --git-dir .demo/git .demo/releases .demo/published testdata/demo/graph*
	$(DEMO) changelog 4.1.1 4.1.2
	$(DEMO) which OCPBUGS-101
	$(DEMO) search packets dropped
	$(DEMO) which CVE-2025-2222 --in 4.2.0 || test $$? = 4
	$(DEMO) triage testdata/demo/scan.csv --in 4.1.1 || test $$? = 4
	$(DEMO) plan 4.1.2 4.2

test:
	go test -timeout 60m $(TESTFLAGS) ./...

lint:
	go vet $(PACKAGES)
	go vet -tags manual ./cmd/reldex
	golangci-lint run $(PACKAGES)

docs:
	go test ./cmd/reldex -run TestTheCommandReferenceIsCurrent -update

# Both need the corpus: see docs/performance.md.
bench: build
	go run ./testdata/bench -reldex bin/reldex

bench-large: build
	go run ./testdata/bench -reldex bin/reldex -large

dist:
	go run ./cmd/reldex/internal/dist '$(VERSION)' $(PLATFORMS)

clean:
	rm -rf bin dist .demo
