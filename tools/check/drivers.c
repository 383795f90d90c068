// SPDX-License-Identifier: GPL-2.0-only
/* Rules: what a PMU's driver owes the core. */
#include "check/rule.h"

const struct rule driver_rules[] = { { 0 } };
