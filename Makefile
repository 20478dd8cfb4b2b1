VERSION   ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
PLATFORMS ?= linux/amd64 linux/arm64 linux/s390x linux/ppc64le darwin/amd64 darwin/arm64 windows/amd64
TESTFLAGS ?=
# The last release, which `make bench` is compared with.
RELEASED  ?= 7096763

# ./... leaves testdata out.
PACKAGES = ./... ./testdata/rig ./testdata/indexed ./testdata/sample/... ./testdata/bench

.PHONY: build demo test lint docs bench bench-large dist clean

build:
	CGO_ENABLED=0 go build -ldflags '-X main.stampedVersion=$(VERSION)' -o bin/ ./cmd/reldex

demo: build
	rm -rf .demo
	go run ./testdata/sample/write .demo
	sh testdata/demo/run.sh

test:
	go test -timeout 60m $(TESTFLAGS) ./...

lint:
	go vet $(PACKAGES)
	go vet -tags manual ./cmd/reldex
	golangci-lint run $(PACKAGES)

docs:
	go test ./cmd/reldex -run TestTheCommandReferenceIsCurrent -update

# Both need the corpus: see docs/performance.md.
bench: build bin/released/reldex
	go run ./testdata/bench -reldex bin/reldex -released bin/released/reldex

bin/released/reldex:
	mkdir -p bin/released
	git archive $(RELEASED) | tar -C bin/released -x
	cd bin/released && CGO_ENABLED=0 go build -o reldex ./cmd/reldex

bench-large: build
	go run ./testdata/bench -reldex bin/reldex -large

dist:
	go run ./cmd/reldex/internal/dist '$(VERSION)' $(PLATFORMS)

clean:
	rm -rf bin dist .demo
