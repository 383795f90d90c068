// SPDX-License-Identifier: GPL-2.0-only
/* Reads and writes /dev/kmsg. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "check/kmsg.h"
#include "check/suppressions.h"

#define HEADLINE "BUG: perfaudit: "
#define WARNINGS_KEPT 16
/* The kernel's limit for one writer in 5 s. */
#define HEADLINES 10
#define MAX_RECORD 8192

int kmsg_open(void)
{
	int log = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	if (log >= 0)
		lseek(log, 0, SEEK_END);
	return log;
}

static const char *after(const char *text, const char *start)
{
	return strncmp(text, start, strlen(start)) ? NULL :
						     text + strlen(start);
}

/* "WARNING", "KASAN" and so on, if @text begins such a report. */
static const char *kind_of(const char *text)
{
	static const struct {
		const char *start, *kind;
	} reports[] = {
		{ HEADLINE, NULL },
		{ "WARNING: ", "WARNING" },
		{ "BUG: KASAN: ", "KASAN" },
		{ "BUG: KCSAN: ", "KCSAN" },
		{ "UBSAN: ", "UBSAN" },
		{ "BUG: ", "BUG" },
		{ "kernel BUG at ", "BUG" },
		{ "watchdog: BUG: ", "lockup" },
		{ "Oops: general protection", "oops" },
		{ "general protection fault", "oops" },
		{ "Unable to handle kernel ", "oops" },
		{ "INFO: task ", "hung task" },
		{ "rcu: INFO: ", "RCU stall" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(reports); i++) {
		if (after(text, reports[i].start))
			return reports[i].kind;
	}
	return NULL;
}

/* The first "function+0x12/0x34" in a line that is no guess of the unwinder's. */
static const char *function_in(const char *text)
{
	const char *end = strstr(text, "+0x"), *start = end;

	if (!end || after(text, " ? ") || strstr(text, "dump_stack"))
		return NULL;
	while (start > text && !strchr(" :(", start[-1]))
		start--;
	return scratch("%.*s", (int)(end - start), start);
}

/* Returns the number of reports. Where the log has overrun, it goes on. */
static int64_t read_warnings(int log, struct json_object *list)
{
	struct json_object *last = NULL;
	char record[MAX_RECORD + 1];
	int64_t count = 0;
	ssize_t length;

	while ((length = read(log, record, MAX_RECORD)) > 0 ||
	       (length < 0 && errno == EPIPE)) {
		const char *kind;
		char *text;

		record[length > 0 ? length : 0] = '\0';
		record[strcspn(record, "\n")] = '\0';
		text = strchr(record, ';');
		if (!text++)
			continue;
		unescape(text);
		kind = kind_of(text);
		if (kind)
			last = count++ < WARNINGS_KEPT ?
				       json_put_object(list, NULL) :
				       NULL;
		if (kind && last) {
			json_put_text(last, "kind", kind);
			json_put_text(last, "text", text);
		}
		if (last && !json_text(last, "function"))
			json_put_text(last, "function", function_in(text));
	}
	return count;
}

void kmsg_add_warnings(int log, struct judgement *judgement,
		       const struct suppressions *suppressions)
{
	if (log < 0)
		return;
	judge_not_covered(judgement, suppressions, "kernel_warning",
			  read_warnings(log, judgement->warnings),
			  "what the kernel broke when it warned; see dmesg");
	close(log);
}

/* Only what is the same each time: no id, count, process or offset. */
static const char *headline_of(struct json_object *finding)
{
	struct json_object *stacks =
		json_object_object_get(finding, "taken_in") ?:
			json_object_object_get(finding, "put_in");
	struct json_object *frame;
	const char *object = json_text(finding, "object");
	const char *text = join(json_text(finding, "class"), " ",
				json_text(finding, "cause"));

	if (!strcmp(object, "counter") || !strcmp(object, "module"))
		return join(text, " of ", json_text(finding, "name"));
	if (!stacks)
		return join(text, " in ", json_text(finding, "module"));
	frame = json_object_array_get_idx(stacks, 0);
	frame = json_object_array_get_idx(json_object_object_get(frame,
								 "frames"),
					  0);
	return join(text, " in ", function_in(json_object_get_string(frame)));
}

void kmsg_write_findings(const struct judgement *judgement)
{
	size_t count = json_object_array_length(judgement->findings);
	int log = count ? open("/dev/kmsg", O_WRONLY | O_CLOEXEC) : -1;

	for (size_t i = 0; i < count && i < HEADLINES; i++) {
		struct json_object *finding =
			json_object_array_get_idx(judgement->findings, i);
		const char *line;

		/* The other side of a wrong refund is the same fault. */
		if (json_text(finding, "other_side") &&
		    json_number(finding, "excess") < 0)
			continue;
		line = scratch("<3>" HEADLINE "%.200s\n", headline_of(finding));
		/* Not dprintf(), which seeks. */
		if (log < 0 || write(log, line, strlen(line)) < 0) {
			complain("cannot write to /dev/kmsg: %s; boot with printk.devkmsg=on",
				 strerror(errno));
			break;
		}
	}
	if (log >= 0)
		close(log);
}
