// SPDX-License-Identifier: GPL-2.0-only
/* Assembles and loads the BPF program of each uprobe. */
#include <errno.h>
#include <linux/bpf.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/message.h"
#include "refs/arch.h"
#include "refs/hook.h"

#define MAX_INSTRUCTIONS 64
/* The hit is built at the top of the BPF stack. */
#define HIT(field) ((int)offsetof(struct hit, field) - (int)sizeof(struct hit))
#define CONTEXT BPF_REG_6
#define FRAME BPF_REG_10

struct code {
	struct bpf_insn insn[MAX_INSTRUCTIONS];
	unsigned int count;
};

static int bpf(enum bpf_cmd command, union bpf_attr *attr)
{
	int result = syscall(SYS_bpf, command, attr, sizeof(*attr));

	if (result < 0)
		fail("bpf: %s; tracing needs root, and Linux 5.10 or later with "
		     "CONFIG_BPF_EVENTS",
		     strerror(errno));
	return result;
}

static int create_map(enum bpf_map_type type, size_t value_size,
		      unsigned int entries)
{
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.map_type = type;
	attr.key_size = sizeof(uint32_t);
	attr.value_size = value_size;
	attr.max_entries = entries;
	return bpf(BPF_MAP_CREATE, &attr);
}

static void access_map(enum bpf_cmd command, int map, uint32_t key, void *value)
{
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.map_fd = map;
	attr.key = (uintptr_t)&key;
	attr.value = (uintptr_t)value;
	bpf(command, &attr);
}

struct hook_maps hook_maps_create(unsigned int cpus)
{
	struct hook_maps maps;

	maps.rings =
		create_map(BPF_MAP_TYPE_PERF_EVENT_ARRAY, sizeof(int), cpus);
	maps.losses = create_map(BPF_MAP_TYPE_ARRAY, sizeof(uint64_t), 1);
	return maps;
}

void hook_set_ring(const struct hook_maps *maps, uint32_t cpu, int event)
{
	access_map(BPF_MAP_UPDATE_ELEM, maps->rings, cpu, &event);
}

int64_t hook_losses(const struct hook_maps *maps)
{
	int64_t losses = 0;

	access_map(BPF_MAP_LOOKUP_ELEM, maps->losses, 0, &losses);
	return losses;
}

static void emit(struct code *code, int op, int dst, int src, int off, int imm)
{
	code->insn[code->count++] = (struct bpf_insn){ op, dst, src, off, imm };
}

static void set(struct code *code, int reg, int value)
{
	emit(code, BPF_ALU | BPF_MOV, reg, 0, 0, value);
}

static void copy(struct code *code, int to, int from)
{
	emit(code, BPF_ALU64 | BPF_MOV | BPF_X, to, from, 0, 0);
}

static void add(struct code *code, int reg, int value)
{
	emit(code, BPF_ALU64 | BPF_ADD, reg, 0, 0, value);
}

static void load(struct code *code, int reg, int base, int offset)
{
	emit(code, BPF_LDX | BPF_MEM | BPF_DW, reg, base, offset, 0);
}

/* @what is the map itself or its first value; either takes two slots. */
static void load_map(struct code *code, int reg, int what, int map)
{
	emit(code, BPF_LD | BPF_DW, reg, what, 0, map);
	emit(code, 0, 0, 0, 0, 0);
}

static void call(struct code *code, enum bpf_func_id helper)
{
	emit(code, BPF_JMP | BPF_CALL, 0, 0, 0, helper);
}

static void save_register(struct code *code, int field, int offset)
{
	load(code, BPF_REG_1, CONTEXT, offset);
	emit(code, BPF_STX | BPF_MEM | BPF_DW, FRAME, BPF_REG_1, field, 0);
}

/* Fills @field from user memory, @offset past the address in field @base. */
static void save_memory(struct code *code, int field, int size, int base,
			int offset)
{
	copy(code, BPF_REG_1, FRAME);
	add(code, BPF_REG_1, field);
	set(code, BPF_REG_2, size);
	load(code, BPF_REG_3, FRAME, base);
	add(code, BPF_REG_3, offset);
	call(code, BPF_FUNC_probe_read_user);
}

static void save_call(struct code *code, enum role role)
{
	save_register(code, HIT(stack), ARCH_SP);
	if (role == ROLE_NEW) {
		/* A return probe runs once the caller's address is back. */
		save_register(code, HIT(object), ARCH_RESULT);
		save_register(code, HIT(caller), ARCH_IP);
		return;
	}
	save_register(code, HIT(object), ARCH_ARGUMENT);
#ifdef ARCH_LINK
	save_register(code, HIT(caller), ARCH_LINK);
#else
	save_memory(code, HIT(caller), sizeof(uint64_t), HIT(stack), 0);
#endif
}

static void save_count(struct code *code, struct count_field counter)
{
	emit(code, BPF_ST | BPF_MEM | BPF_DW, FRAME, 0, HIT(count64), 0);
	if (counter.size)
		save_memory(code, HIT(count64), counter.size, HIT(object),
			    counter.offset);
	else
		set(code, BPF_REG_0, -ENODATA);
	emit(code, BPF_STX | BPF_MEM | BPF_W, FRAME, BPF_REG_0,
	     HIT(count_error), 0);
}

/*
 * Failures are counted here because a ring reports its losses only with its
 * next record, and a CPU that came online late has no ring at all.
 */
static void submit(struct code *code, const struct hook_maps *maps)
{
	unsigned int branch;

	copy(code, BPF_REG_1, CONTEXT);
	load_map(code, BPF_REG_2, BPF_PSEUDO_MAP_FD, maps->rings);
	set(code, BPF_REG_3, (int)BPF_F_CURRENT_CPU);
	copy(code, BPF_REG_4, FRAME);
	add(code, BPF_REG_4, HIT(object));
	set(code, BPF_REG_5, sizeof(struct hit));
	call(code, BPF_FUNC_perf_event_output);

	branch = code->count;
	emit(code, BPF_JMP | BPF_JEQ, BPF_REG_0, 0, 0, 0);
	load_map(code, BPF_REG_1, BPF_PSEUDO_MAP_VALUE, maps->losses);
	set(code, BPF_REG_2, 1);
	emit(code, BPF_STX | BPF_XADD | BPF_DW, BPF_REG_1, BPF_REG_2, 0, 0);
	code->insn[branch].off = code->count - branch - 1;
}

int hook_load(const struct hook_maps *maps, uint32_t index, enum role role,
	      struct count_field counter)
{
	struct code code = {};
	union bpf_attr attr;

	copy(&code, CONTEXT, BPF_REG_1);
	emit(&code, BPF_ST | BPF_MEM | BPF_W, FRAME, 0, HIT(probe), index);
	save_call(&code, role);
	save_count(&code, counter);
	submit(&code, maps);
	/* Zero keeps the uprobe's own event from taking a sample as well. */
	set(&code, BPF_REG_0, 0);
	emit(&code, BPF_JMP | BPF_EXIT, 0, 0, 0, 0);

	memset(&attr, 0, sizeof(attr));
	attr.prog_type = BPF_PROG_TYPE_KPROBE;
	attr.insns = (uintptr_t)code.insn;
	attr.insn_cnt = code.count;
	attr.license = (uintptr_t) "GPL";
	strcpy(attr.prog_name, "perfaudit_refs");
	return bpf(BPF_PROG_LOAD, &attr);
}
