// SPDX-License-Identifier: GPL-2.0-only
/* Puts a call and a stack into a finding: "broke at" and "taken in". */
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "check/blame.h"

/* What 80 columns leave beside a label, behind KTAP's "# ". */
#define TEXT_COLUMNS 65
#define FRAMES_SHOWN 6
#define MAX_ERRNO 4095

static struct frames *sources;

void blame_use_frames(struct frames *frames)
{
	sources = frames;
}

/* clang-format off */
#define CALL(name) { SYS_##name, #name }
#define REQUEST(name)[_IOC_NR(name)] = #name
/* clang-format on */

/* Only these lead into perf, a signal's death and a driver's own calls aside. */
static const char *known_name(int64_t number)
{
	static const struct {
		int number;
		const char *name;
	} calls[] = {
		CALL(perf_event_open),
		CALL(ioctl),
		CALL(read),
		CALL(readv),
		CALL(write),
		CALL(close),
		CALL(close_range),
		CALL(dup3),
		CALL(munmap),
		CALL(mremap),
		CALL(mprotect),
		CALL(madvise),
		CALL(clone),
		CALL(clone3),
		CALL(execve),
		CALL(execveat),
		CALL(exit),
		CALL(exit_group),
		CALL(prctl),
		CALL(ptrace),
		CALL(bpf),
		CALL(mkdirat),
		CALL(unlinkat),
		CALL(setns),
		CALL(unshare),
		CALL(init_module),
		CALL(finit_module),
		CALL(delete_module),
#ifdef SYS_mmap
		CALL(mmap),
#endif
#ifdef SYS_fork
		CALL(fork),
		CALL(vfork),
		CALL(dup2),
		CALL(mkdir),
		CALL(rmdir),
#endif
	};

	for (size_t i = 0; i < ARRAY_SIZE(calls); i++) {
		if (calls[i].number == number)
			return calls[i].name;
	}
	return NULL;
}

bool syscall_is_known(int64_t number)
{
	return known_name(number);
}

const char *syscall_name(int64_t number)
{
	if (number < 0)
		return NULL;
	return known_name(number) ?: scratch("syscall_%" PRId64, number);
}

/* The size in a command differs between 32 and 64 bits, and its number does not. */
static const char *argument_words(const struct culprit *culprit)
{
	static const char *const requests[] = {
		REQUEST(PERF_EVENT_IOC_ENABLE),
		REQUEST(PERF_EVENT_IOC_DISABLE),
		REQUEST(PERF_EVENT_IOC_REFRESH),
		REQUEST(PERF_EVENT_IOC_RESET),
		REQUEST(PERF_EVENT_IOC_PERIOD),
		REQUEST(PERF_EVENT_IOC_SET_OUTPUT),
		REQUEST(PERF_EVENT_IOC_SET_FILTER),
		REQUEST(PERF_EVENT_IOC_ID),
		REQUEST(PERF_EVENT_IOC_SET_BPF),
		REQUEST(PERF_EVENT_IOC_PAUSE_OUTPUT),
		REQUEST(PERF_EVENT_IOC_QUERY_BPF),
		REQUEST(PERF_EVENT_IOC_MODIFY_ATTRIBUTES),
	};
	unsigned int request = (unsigned int)culprit->argument;

	if (compare_text(culprit->hook, "ioctl") || !known(culprit->argument))
		return NULL;
	if (_IOC_TYPE(request) == _IOC_TYPE(PERF_EVENT_IOC_ID) &&
	    _IOC_NR(request) < ARRAY_SIZE(requests))
		return requests[_IOC_NR(request)];
	return scratch("%#x", request);
}

static const char *error_name(int64_t result)
{
	if (result >= 0 || result < -MAX_ERRNO)
		return NULL;
	return strerrorname_np((int)-result) ?: number_text(-result);
}

/* "exit_group()" says that perf's exit hook ran, but not that a file went. */
static bool implies_hook(const char *syscall, const char *hook)
{
	return !hook || strstr(syscall, hook) ||
	       (!strcmp(hook, "release") && strstr(syscall, "close")) ||
	       (!strcmp(hook, "fork") && strstr(syscall, "clone"));
}

static const char *call_words(const struct culprit *culprit)
{
	const char *words = culprit->hook ?: "?";
	const char *error = error_name(culprit->result);

	if (culprit->syscall)
		words = scratch("%s%s(%s)",
				implies_hook(culprit->syscall, culprit->hook) ?
					"" :
					scratch("%s in ", culprit->hook),
				culprit->syscall,
				argument_words(culprit) ?: "");
	return join(words, " = -", error);
}

static const char *actor_words(const struct culprit *culprit)
{
	return join(scratch("by %s", task_words(culprit->comm, culprit->pid)),
		    ", ",
		    culprit->times > 2	? counted(culprit->times, "time") :
		    culprit->times == 2 ? "twice" :
					  NULL);
}

/* Calls come first, then stacks, then the rest. A blank label goes on. */
static int rank_of(const char *label, int previous)
{
	static const char *const labels[] = { "broke at", "or at", "taken in",
					      "put in", "or in" };

	for (size_t i = 0; i < ARRAY_SIZE(labels); i++) {
		if (!strcmp(label, labels[i]))
			return i < 2 ? 0 : 1;
	}
	return *label ? 2 : previous;
}

static void insert_line(struct json_object *finding, int rank,
			const char *label, const char *text)
{
	struct json_object *lines = json_object_object_get(finding, "details");
	size_t place = 0, last = json_object_array_length(lines);
	struct json_object *line = json_new();

	for (int found = 0; place < last; place++) {
		found = rank_of(json_text(json_object_array_get_idx(lines,
								    place),
					  "label"),
				found);
		if (found > rank)
			break;
	}
	for (; last > place; last--) {
		struct json_object *moved =
			json_object_array_get_idx(lines, last - 1);

		json_object_array_put_idx(lines, last, json_object_get(moved));
	}
	json_put_text(line, "label", label);
	json_put_text(line, "text", text);
	json_object_array_put_idx(lines, place, line);
}

/* On one line if they fit. */
static void insert_pair(struct json_object *finding, int rank,
			const char *label, const char *first,
			const char *second)
{
	const char *both = join(first, " ", second);

	if (!second || strlen(printable(both)) <= TEXT_COLUMNS) {
		insert_line(finding, rank, label, both);
		return;
	}
	insert_line(finding, rank, label, first);
	insert_line(finding, rank, "", scratch("  %s", second));
}

static struct json_object *list_of(struct json_object *finding, const char *key)
{
	return json_object_object_get(finding, key) ?:
		       json_put_array(finding, key);
}

static void put_call(struct json_object *json, const struct culprit *culprit)
{
	json_put_text(json, "syscall", culprit->syscall);
	json_put_text(json, "hook", culprit->hook);
	json_put_text(json, "argument", argument_words(culprit));
	json_put_number(json, "result", culprit->result);
	json_put_text(json, "error", error_name(culprit->result));
	json_put_number(json, "pid", culprit->pid);
	json_put_text(json, "comm", culprit->comm);
	json_put_number(json, "times", culprit->times);
	json_put_flag(json, "candidate", culprit->candidate);
}

void blame_call(struct json_object *finding, const struct culprit *culprit)
{
	struct json_object *calls = list_of(finding, "broke_at");
	bool alternative = culprit->candidate &&
			   json_object_array_length(calls);

	put_call(json_put_object(calls, NULL), culprit);
	insert_pair(finding, 0, alternative ? "or at" : "broke at",
		    call_words(culprit), actor_words(culprit));
}

static void insert_frame(struct json_object *finding, const char *label,
			 const char *frame)
{
	const char *place = strstr(frame, " at ");

	insert_pair(finding, 1, label,
		    place ? scratch("%.*s", (int)(place - frame), frame) :
			    frame,
		    place ? place + 1 : NULL);
}

/* Of a header's nested helpers, the outermost is the one that the code calls. */
static bool is_inner_helper(const struct words *lines, const char *const *line)
{
	return line + 1 < lines->at + lines->count &&
	       strstr(line[1], "include/") && strstr(line[1], " (inlined)");
}

void blame_stack(struct json_object *finding, const struct culprit *culprit,
		 bool is_put)
{
	struct json_object *stacks =
		list_of(finding, is_put ? "put_in" : "taken_in");
	const char *label = is_put ? "put in" : "taken in";
	struct json_object *json, *frames, *source;
	int shown = 0;

	if (culprit->candidate && json_object_array_length(stacks))
		label = "or in";
	json = json_put_object(stacks, NULL);
	put_call(json, culprit);
	frames = json_put_array(json, "frames");
	source = json_put_array(json, "source");
	for (char *rest = scratch("%s", culprit->frames); rest; shown++) {
		const char *frame = strsep(&rest, ";");
		struct words lines = { &frame, 1 };

		json_put_text(frames, NULL, frame);
		if (sources && frame_source(sources, frame).count)
			lines = frame_text(sources, frame);
		for_each(line, lines) {
			char *raw = scratch("%s", *line);

			if (line != &frame)
				unescape(raw);
			json_put_text(source, NULL, raw);
			if (shown >= FRAMES_SHOWN ||
			    is_inner_helper(&lines, line))
				continue;
			insert_frame(finding, label, raw);
			label = "";
		}
	}
}

void blame_finding(struct finding *finding, const struct culprit *culprit)
{
	blame_call(finding->json, culprit);
	if (culprit->frames)
		blame_stack(finding->json, culprit, false);
}
