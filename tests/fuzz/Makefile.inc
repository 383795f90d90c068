# SPDX-License-Identifier: GPL-2.0-only
# Part of tools/Makefile. The seeds are the recorded snapshots, in pieces.

FUZZ ?= -seed=1 -runs=3000
FUZZ_SOURCES := $(TOP)/tests/fuzz/reader.c \
	$(filter snapshot/% lib/% diff/%,$(SOURCES))

$(O)/fuzz/reader: $(FUZZ_SOURCES) $(wildcard snapshot/*.h lib/*.h diff/*.h) \
		$(wildcard $(TOP)/schema/*)
	@mkdir -p $(@D)
	$(Q)clang $(TOOL_FLAGS) -w $(SANITIZE) -fsanitize=fuzzer -o $@ \
		$(FUZZ_SOURCES) $(TOOL_LIBS)

.PHONY: fuzz
fuzz: $(O)/fuzz/reader
	$(Q)cd $(O)/fuzz && rm -rf corpus && mkdir corpus && \
	$(TOP)/tests/bench/make-snapshot 3 | \
		cat - $(wildcard $(UNIT)/data/*.jsonl) >recorded && \
	split -l 6 -a 4 recorded corpus/ && \
	{ head -n 1 recorded; echo '{"record":"end","count":1}'; } >corpus/bare && \
	grep -o '"[a-z_]*"' recorded | sort -u >words && \
	./reader -dict=words -max_len=4096 -timeout=60 -close_fd_mask=1 \
		$(FUZZ) corpus
