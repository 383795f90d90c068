# SPDX-License-Identifier: GPL-2.0-only

obj-m := perfaudit.o

perfaudit-y := module/main.o
perfaudit-y += $(patsubst $(src)/%.c, %.o, $(sort $(wildcard $(src)/module/*/*.c)))

ccflags-y := -I$(src)/module -I$(src) -I$(obj)/.compat
ccflags-y += -DPERFAUDIT_VERSION='"$(shell cat $(src)/VERSION)"'

# The hooks run inside ftrace, and each traceable function slows loading.
ccflags-remove-y := $(CC_FLAGS_FTRACE)
CFLAGS_module/ledger/canary.o := $(CC_FLAGS_FTRACE)

# Reading what others write, free or never set is this module's job. Its
# coverage would also drown that of the calls which a fuzzer is after.
KCOV_INSTRUMENT := n
KCSAN_SANITIZE := n
KMSAN_ENABLE_CHECKS := n

# A full source tree gives the ring buffer's layout without BTF.
ifneq ($(wildcard $(srctree)/kernel/events/internal.h),)
ccflags-y += -DPA_PERF_INTERNAL_H='"$(abspath $(srctree))/kernel/events/internal.h"'
endif

# Said before anything is compiled, so that no compiler error buries it.
required := CONFIG_PERF_EVENTS CONFIG_KPROBES CONFIG_KRETPROBES CONFIG_DEBUG_FS
missing := $(strip $(foreach option, $(required), $(if $($(option)),, $(option))))
refuse = $(if $(CONFIG_64BIT),, $(error perfaudit does not support 32-bit kernels)) \
	$(if $(missing), $(error perfaudit needs a kernel built with $(missing)))

# The answers depend on the kernel, which the command line names.
quiet_cmd_probe = PROBE   $@
      cmd_probe = mkdir -p $(@D) && $(CONFIG_SHELL) $(src)/module/compat/probe.sh \
	$< $@ $(objtree)/Module.symvers $(CURDIR):$(KERNELRELEASE) \
	$(CC) $(filter-out -Wp%, $(c_flags)) $(call cc-option, -ferror-limit=0)

$(obj)/.compat/have.h: $(src)/module/compat/probes.list \
		$(src)/module/compat/probe.sh \
		$(wildcard $(objtree)/Module.symvers) \
		$(objtree)/include/generated/autoconf.h FORCE
	$(refuse)
	$(call if_changed,probe)

$(addprefix $(obj)/, $(perfaudit-y)): $(obj)/.compat/have.h

targets += .compat/have.h
clean-files := .compat
