# SPDX-License-Identifier: GPL-2.0-only
# Part of tools/Makefile: manuals, completion, systemd units and alert rules.

DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
UNITDIR ?= $(PREFIX)/lib/systemd/system
COMPLETIONDIR ?= $(DATADIR)/bash-completion/completions

MONITORING := $(TOP)/packaging/monitoring
MANUALS := $(patsubst $(TOP)/man/%.scd,%,$(wildcard $(TOP)/man/*.scd))
manual_path = $(DESTDIR)$(MANDIR)/man$(subst .,,$(suffix $(1)))/$(1)

.PHONY: man install-data uninstall-data clean-data
man: $(MANUALS:%=$(O)/man/%)
install: install-data
uninstall: uninstall-data
clean: clean-data

$(O)/man/%: $(TOP)/man/%.scd $(TOP)/man/include.awk \
		$(TOP)/docs/format.md $(TOP)/docs/refs.md
	@mkdir -p $(@D)
	$(Q)awk -v top='$(TOP)' -f $(TOP)/man/include.awk $< >$@.scd
	$(Q)scdoc <$@.scd >$@.new
	$(Q)mv $@.new $@

install-data: man
	$(foreach manual,$(MANUALS), \
		install -D -m 644 $(O)/man/$(manual) '$(call manual_path,$(manual))' &&) :
	install -D -m 644 $(TOP)/packaging/completion/perfaudit.bash \
		'$(DESTDIR)$(COMPLETIONDIR)/perfaudit'
	ln -sf perfaudit '$(DESTDIR)$(COMPLETIONDIR)/perfaudit-diff'
	ln -sf perfaudit '$(DESTDIR)$(COMPLETIONDIR)/perfaudit-refs'
	install -D -m 644 -t '$(DESTDIR)$(DATADIR)/perfaudit' $(MONITORING)/alerts.yml
	install -D -m 644 -t '$(DESTDIR)$(UNITDIR)' $(MONITORING)/perfaudit-metrics.timer
	sed 's|@BINDIR@|$(BINDIR)|' $(MONITORING)/perfaudit-metrics.service.in \
		>'$(DESTDIR)$(UNITDIR)/perfaudit-metrics.service'
	chmod 644 '$(DESTDIR)$(UNITDIR)/perfaudit-metrics.service'

uninstall-data:
	rm -f $(foreach manual,$(MANUALS),'$(call manual_path,$(manual))') \
		$(foreach program,perfaudit perfaudit-diff perfaudit-refs, \
			'$(DESTDIR)$(COMPLETIONDIR)/$(program)') \
		'$(DESTDIR)$(DATADIR)/perfaudit/alerts.yml' \
		'$(DESTDIR)$(UNITDIR)/perfaudit-metrics.service' \
		'$(DESTDIR)$(UNITDIR)/perfaudit-metrics.timer'

clean-data:
	rm -rf $(O)/man
