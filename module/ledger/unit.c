// SPDX-License-Identifier: GPL-2.0-only
/* This directory as one unit; Kbuild says why. */
#include "ledger/borrowed.c"
#include "ledger/buffers.c"
#include "ledger/churn.c"
#include "ledger/events.c"
#include "ledger/hooks.c"
#include "ledger/journal.c"
#include "ledger/ledger.c"
#include "ledger/losses.c"
#include "ledger/mappings.c"
#include "ledger/selftest.c"
#include "ledger/stacks.c"
#include "ledger/users.c"
