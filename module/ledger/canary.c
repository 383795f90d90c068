// SPDX-License-Identifier: GPL-2.0-only
/* Compiled apart: it is the module's only function that ftrace can patch. */
#include <linux/compiler.h>

#include "ledger/canary.h"

noinline void pa_canary(void)
{
	barrier();
}
