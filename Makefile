# SPDX-License-Identifier: GPL-2.0-only
# The targets for people; Kbuild describes the module. "make help" lists them.

VERSION := $(shell cat VERSION)
PREFIX ?= /usr/local
KERNELRELEASE ?= $(shell uname -r)
KERNEL = 6.12

kdir = $(or $(KDIR),/lib/modules/$(KERNELRELEASE)/build)
tools = $(MAKE) -C tools O=$(CURDIR)/build/tools PREFIX=$(PREFIX)
dkms_source = $(DESTDIR)/usr/src/perfaudit-$(VERSION)
# A staged install only copies files.
dkms = $(if $(DESTDIR),:,packaging/dkms)

.PHONY: all module tools static builtin install install-tools install-source uninstall \
	demo vm test test-full soak soak-checks recall lint format docs \
	dist deb rpm clean help

all: module tools

module: ## build perfaudit.ko for KDIR (default: the running kernel)
	@test -f $(kdir)/Makefile || { \
		echo "No kernel headers in $(kdir): install them, or set KDIR." >&2; \
		exit 1; }
	$(MAKE) -C $(kdir) M=$(CURDIR) modules

tools: ## build the commands into build/tools/
	+$(tools)

static: ## build one static command, build/static/perfaudit
	+$(MAKE) -C tools O=$(CURDIR)/build/static STATIC=1 $(CURDIR)/build/static/perfaudit

builtin: ## add the module to the kernel source KSRC, as CONFIG_PERFAUDIT
	@packaging/builtin '$(KSRC)'

install-tools: ## install the commands under DESTDIR and PREFIX
	+$(tools) install

install-source: ## install the module's source for DKMS under DESTDIR
	install -d '$(dkms_source)'
	bash -c '. tools/vm/lib.sh; umask 022; \
		source_files Kbuild VERSION module schema | \
		tar -c -T - --mode go-w,a+rX | \
		tar -x --no-same-owner -C "$$0"' '$(dkms_source)'
	sed 's/^PACKAGE_VERSION=.*/PACKAGE_VERSION="$(VERSION)"/' dkms.conf | \
		install -m 644 /dev/stdin '$(dkms_source)/dkms.conf'

install: ## install the commands, and the module through DKMS
	@$(dkms) check
	$(MAKE) install-tools
	@$(dkms) remove
	$(MAKE) install-source
	@$(dkms) install $(VERSION)

uninstall: ## undo install
	@$(dkms) remove
	$(if $(DESTDIR),rm -rf '$(dkms_source)')
	+$(tools) uninstall

dist deb rpm: ## leave the tarball or the packages in dist/
	@packaging/build $@

demo: ## show perfaudit at work in QEMU
	@tools/vm/run --kernel '$(or $(KDIR),$(KERNEL))' --fixtures -- tools/demo

# CMD reaches the guest as typed: neither make nor a shell here expands it.
unexport CMD
vm: export GUEST_COMMAND := $(value CMD)
vm: ## run CMD, or a shell, in QEMU on KERNEL (a name) or KDIR (a built tree)
	@tools/vm/run --kernel '$(or $(KDIR),$(KERNEL))' $(VMFLAGS) \
		$(if $(value CMD),-- bash -c "$$GUEST_COMMAND")

test: ## lint, unit tests, and guest tests
	@WERROR=1 tests/run

test-full: ## the same, with the slow tests and more kernels
	@WERROR=1 tests/run --full

soak: ## abuse the module under KASAN and lockdep, for MINUTES with SEED
	@tests/module/soak $(or $(MINUTES),20) $(SEED)

soak-checks: ## take 1,000 verdicts under load on KERNEL
	@PERFAUDIT_THREADS=$(or $(PERFAUDIT_THREADS),multi) \
		tools/vm/run --kernel '$(or $(KDIR),$(KERNEL))' --fixtures --timeout 15000 -- \
		env CHECKS=1000 tests/runner/cases $(KERNEL) under_load tests/check/load.sh | \
		awk '{ print } /^ok/ { passed++ } END { exit passed != 2 }'

recall: ## count the skipped releases that are found; RECALL may hold options
	@tests/recall/run $(RECALL)

bench: ## measure the cost; BENCH may hold --alone and the names of rows
	@tests/bench/run $(BENCH)

lint: ## check style and types, of FILES or of everything
	@tests/lint/run $(FILES)

format: ## apply clang-format to FILES or to everything
	@tests/lint/run --format $(FILES)

docs: ## remake the key tables of docs/format.md from schema/
	@page=$$(awk -f docs/keys.awk schema/*.def docs/format.md) && \
		printf '%s\n' "$$page" >docs/format.md

clean: ## remove what was built, but not the cached kernels
	rm -rf build dist .compat Module.symvers modules.order
	find . -name .git -prune -o -type f \( -name '*.o' -o -name '*.ko' \
		-o -name '*.mod' -o -name '*.mod.c' -o -name '.*.cmd' \) \
		-exec rm {} +

help:
	@awk -F ':.*## ' 'NF == 2 && /^[a-z]/ { printf "%-14s %s\n", $$1, $$2 }' Makefile
