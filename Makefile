# One set of flags for every target, so that one build cache serves them all.
# grpcnotrace drops gRPC's debug pages, whose templates keep 8 MB of unused code.
export CGO_ENABLED := 0
export GOFLAGS := $(sort $(shell go env GOFLAGS) -trimpath -tags=grpcnotrace)

# BASE is the commit that evidence-check compares with. RUN picks end-to-end
# tests, and ROWS benchmark rows. VERSION names a release, and PUSH its image's repository.
BASE ?= origin/main
RUN ?= .
ROWS ?=
VERSION ?= $(shell git describe --tags --always --dirty)

.PHONY: build kms test lint demo e2e e2e-pods trial bench dist image bom-docs bom-check chart-check evidence-check docs help

build: ## Build bin/aicr and bin/aicr-bom
	go build -ldflags='-s -w' -o bin/ ./cmd/...

kms: ## Build bin/aicr-kms, and give it the plugins' names
	go build -C cmd/aicr-kms -ldflags='-s -w' -o ../../bin/
	bin/aicr-kms link

test: ## Run the tests that need only Go
	go test ./...

lint: ## Run the linters, and check the command reference and the released Go API
	go vet -tags e2e,trial,grpcnotrace ./...
	go vet -tags e2epods,grpcnotrace ./tools/e2e
	golangci-lint run ./...
	cd cmd/aicr-kms && golangci-lint run ./...
	cd tools/sigstore && golangci-lint run ./...
	actionlint
	go run ./tools/clidoc -check
	go run ./tools/apidiff

demo: ## Run the main job on a recorded cluster
	go run ./tools/demo

e2e: ## Test against a real API server, registry, scheduler, Sigstore and Vault
	go run ./tools/testbed/install
	go test -tags e2e,grpcnotrace -count=1 -timeout 30m -run '$(RUN)' ./tools/e2e

e2e-pods: ## Run the probes as real pods on the cluster of KUBECONFIG
	go test -tags e2epods,grpcnotrace -count=1 -timeout 30m -run '$(RUN)' ./tools/e2e

trial: ## Hold the workload preflight to the real KubeRay, Kueue, JobSet, Trainer, LeaderWorkerSet and KAI
	go test -tags e2e,trial,grpcnotrace -count=1 -timeout 2h -v -run 'TestTheTrial/$(RUN)' ./tools/e2e

bench: ## Time aicr beside kubectl, oras and cosign
	go run ./tools/bench $(ROWS)

dist: ## Build the release archives, checksums and SBOM in dist/
	rm -rf dist
	go run ./tools/dist -version '$(VERSION)'

image: ## Build the container image in dist/image, and push it if PUSH names a repository
	rm -rf dist/image
	go run ./tools/dist -image -version '$(VERSION)' -push '$(PUSH)'

bom-docs: ## Complete the image lock and rewrite the image list
	go run ./cmd/aicr-bom lock
	go run ./cmd/aicr-bom docs

bom-check: ## Fail if the image lock or the image list is stale
	go run ./cmd/aicr-bom docs --check

chart-check: ## Check each leaf against the charts at hand
	go run ./cmd/aicr-bom lint $(if $(AICR_REFERENCE_DATA),--charts '$(AICR_REFERENCE_DATA)/charts')

evidence-check: ## Report the recipes whose evidence is stale since BASE
	go run ./cmd/aicr evidence gate --base '$(BASE)'

docs: ## Rewrite the command reference
	go run ./tools/clidoc

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "%-15s %s\n", $$1, $$2 }' Makefile
