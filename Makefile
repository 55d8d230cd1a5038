# Each target installs what it lacks. Go, Node and git must be there already.

PREFIX ?= $(if $(filter 0,$(shell id -u)),/usr/local,$(HOME)/.local)
# Only bash expands the ~ of PREFIX=~/x.
override PREFIX := $(patsubst ~/%,$(HOME)/%,$(PREFIX))
BENCH ?= .
export GOFLAGS += -trimpath

SANDBOX_PACKAGES := bubblewrap
WINDOW_PACKAGES := gcc pkg-config libgtk-3-dev libwebkit2gtk-4.1-dev
TEST_PACKAGES := $(SANDBOX_PACKAGES) $(WINDOW_PACKAGES) git-lfs openssh-client python3 python3-venv \
	gnome-keyring dbus dbus-x11 libglib2.0-bin gsettings-desktop-schemas \
	chromium fonts-inter fonts-noto-cjk xvfb openbox xdotool xclip tk dunst

ifeq ($(shell uname),Darwin)
export CGO_LDFLAGS += -framework UniformTypeIdentifiers
endif

.PHONY: build cli frontend run install uninstall package check-install demo test lint cross bench clean

build: cli
	@build/need $(WINDOW_PACKAGES)
	go build -tags desktop,production,webkit2_41 -ldflags '-s -w' -o build/bin/troika-desktop .

cli: frontend
	CGO_ENABLED=0 go build -ldflags '-s -w' -o build/bin/ ./cmd/troika

frontend: frontend/dist/index.html

frontend/dist/index.html: frontend/node_modules/.package-lock.json $(shell find frontend/src frontend/public) frontend/index.html frontend/vite.config.ts
	cd frontend && npm run --silent build

frontend/node_modules/.package-lock.json: frontend/package-lock.json
	cd frontend && npm ci --no-audit --no-fund

run: build
	build/bin/troika-desktop

install: build
	@build/need $(SANDBOX_PACKAGES)
	build/linux/stage '$(DESTDIR)$(PREFIX)' '$(PREFIX)'
	@case ":$$PATH:" in *':$(PREFIX)/bin:'*) ;; *) echo 'Add $(PREFIX)/bin to your PATH.' ;; esac

uninstall:
	cd '$(DESTDIR)$(PREFIX)' && rm -rf bin/troika bin/troika-desktop share/doc/troika share/applications/troika.desktop \
		share/icons/hicolor/scalable/apps/troika.svg share/bash-completion/completions/troika \
		share/zsh/site-functions/_troika share/fish/vendor_completions.d/troika.fish

package: build
	@build/need zip
	build/package

check-install:
	@build/need $(SANDBOX_PACKAGES)
	build/check-install

demo:
	@build/need $(SANDBOX_PACKAGES)
	@go run ./e2e/demo

# Property tests draw the same cases each time, so that a change is judged on its own. With 0 they draw new ones.
test: export RAPID_SEED ?= 1
test: frontend
	@build/need $(TEST_PACKAGES)
	go run ./e2e/pins/install >/dev/null
	go test -count=1 -timeout 30m ./...
	cd frontend && npm test

# A cache shared between checkouts replays findings with another checkout's paths.
lint: export GOLANGCI_LINT_CACHE = $(CURDIR)/.cache/lint
lint: frontend/node_modules/.package-lock.json
	"$$(go run ./e2e/pins/install lint)/golangci-lint" run
	cd frontend && npm run lint && npm run check
	frontend/node_modules/.bin/tsc --project frontend/tsconfig.scripts.json
	frontend/node_modules/.bin/eslint --config frontend/eslint.config.js $$(git ls-files '*.js' '*.mjs' '*.cjs' '*.d.ts' ':!frontend')

cross:
	GOOS=windows go vet -tags desktop,production ./...
	GOOS=windows go build -tags desktop,production -o /dev/null .
	GOOS=darwin go vet ./...

bench: frontend
	@build/need $(TEST_PACKAGES)
	go test -p 1 ./e2e/bench ./e2e/window ./e2e/conformance -count=1 -timeout 60m -run '^$$' -bench '$(BENCH)' -benchtime 1x
ifeq ($(BENCH),.)
	go test -p 1 ./router/route ./bridges/meter -run '^$$' -bench .
	cd frontend && npm run bench
endif

clean:
	rm -rf build/bin build/dist
