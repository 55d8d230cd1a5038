# Each target installs what it lacks. Go, Node and git must be there already.

PREFIX ?= /usr/local
BENCH ?= .
export GOFLAGS += -trimpath

SANDBOX_PACKAGES := bubblewrap
TEST_PACKAGES := $(SANDBOX_PACKAGES) git-lfs python3 gnome-keyring dbus libglib2.0-bin gsettings-desktop-schemas

.PHONY: build cli install demo test lint cross bench clean

build: cli

cli:
	CGO_ENABLED=0 go build -ldflags '-s -w' -o build/bin/ ./cmd/troika

install: build
	install -d '$(DESTDIR)$(PREFIX)/bin'
	install build/bin/troika '$(DESTDIR)$(PREFIX)/bin'

demo:
	@build/need $(SANDBOX_PACKAGES)
	@go run ./e2e/demo

test:
	build/need $(TEST_PACKAGES)
	go run ./e2e/pins/install >/dev/null
	go test -count=1 -timeout 30m ./...

lint:
	"$$(go run ./e2e/pins/install lint)/golangci-lint" run

cross:
	GOOS=windows go vet ./...
	GOOS=darwin go vet ./...

bench:
	build/need $(SANDBOX_PACKAGES)
	go test ./e2e/bench -count=1 -timeout 60m -run '^$$' -bench '$(BENCH)' -benchtime 1x

clean:
	rm -rf build/bin build/dist
