// SPDX-License-Identifier: GPL-2.0-only
/*
 * The kernel's log says what was reported, and where. The kernel's counters and
 * taint flags still tell of a report that the log lacks.
 */
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/param.h>
#include <syslog.h>
#include <unistd.h>

#include "lib/file.h"
#include "verdict/warnings.h"

#define MAX_RECORD 8192
/* TAINT_BAD_PAGE, TAINT_DIE, TAINT_WARN and TAINT_SOFTLOCKUP. */
#define REPORT_TAINTS (1 << 5 | 1 << 7 | 1 << 9 | 1 << 14)

/* The first line of a report, as a shell pattern. The first that fits decides. */
static const struct heading {
	const char *pattern, *kind;
	enum {
		PLAIN,
		UNDER_RULE, /* only below a line of '=', as lockdep prints it */
		BEFORE_DIE, /* die()'s line follows, and is no second report */
		DIE,
		NO_STACK,
	} form;
} headings[] = {
	{ "WARNING: CPU: *", "WARNING" },
	{ "WARNING: *, CPU#*", "WARNING" },
	{ "WARNING: *", "WARNING", UNDER_RULE },
	{ "\\[ BUG: *", "BUG", UNDER_RULE },
	{ "INFO: trying to register non-static key*", "WARNING" },
	{ "BUG: KASAN: *", "KASAN" },
	{ "BUG: KCSAN: *", "KCSAN" },
	{ "BUG: KFENCE: *", "KFENCE" },
	{ "BUG: KMSAN: *", "KMSAN" },
	{ "UBSAN: *", "UBSAN" },
	{ "BUG: kernel NULL pointer *", "BUG", BEFORE_DIE },
	{ "BUG: unable to handle *", "BUG", BEFORE_DIE },
	{ "BUG: *stack guard page *", "BUG", BEFORE_DIE },
	{ "kernel BUG at *", "BUG", BEFORE_DIE },
	{ "Unable to handle kernel *", "oops", BEFORE_DIE },
	{ "*: * \\[#[1-9]*\\]*", "oops", DIE },
	{ "BUG: *", "BUG" },
	{ "BUG * (*): *", "BUG" }, /* the slab allocator's */
	{ "watchdog: BUG: soft lockup *", "lockup" },
	{ "*Watchdog detected hard LOCKUP *", "lockup" },
	{ "INFO: task * blocked* for more than *", "hung task" },
	{ "*INFO: rcu*detected stall*", "RCU stall" },
	/* A PMU driver wrote a bad register, or left an interrupt unclaimed. */
	{ "unchecked MSR access error: *", "MSR" },
	{ "*NMI received for unknown reason *", "NMI", NO_STACK },
	{ "irq *: nobody cared *", "IRQ", NO_STACK },
};

/* These print a report, or are at the top of every stack of its kind. */
static const char *const reporters[] = {
	"*dump_stack*", "dump_backtrace", "show_stack",	  "*ubsan_*",
	"__might_*",	"*schedule*",	  "__switch_to*", "native_*_msr*",
};

struct reader {
	ARRAY(struct warning) warnings;
	/* Other lines that begin with "WARNING: " are advice, or an unwinder's. */
	struct aside advice;
	bool under_rule;
	bool wants_frame, wants_die; /* for the last warning */
	const char *unread; /* why some of the log was not read */
};

static int64_t read_number(const char *path)
{
	return strtoll(first_line(path), NULL, 10);
}

/* Both files came with 6.2, and are in later releases of 5.10 and 6.1. */
static int64_t read_count(void)
{
	return read_number("/sys/kernel/warn_count") +
	       read_number("/sys/kernel/oops_count");
}

static int64_t read_taint(void)
{
	return read_number("/proc/sys/kernel/tainted") & REPORT_TAINTS;
}

struct warnings warnings_begin(void)
{
	struct warnings start = { 0 };

	start.log = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (start.log < 0 || lseek(start.log, 0, SEEK_END) < 0)
		start.error = errno;
	/* After the seek, so that whatever is counted later is in the log. */
	start.count = read_count();
	start.taint = read_taint();
	return start;
}

void warnings_end(const struct warnings *start)
{
	if (start->log >= 0)
		close(start->log);
}

static const struct heading *heading_of(const char *text, bool under_rule)
{
	for (size_t i = 0; i < ARRAY_SIZE(headings); i++)
		if ((under_rule || headings[i].form != UNDER_RULE) &&
		    !fnmatch(headings[i].pattern, text, 0))
			return &headings[i];
	return NULL;
}

/* Takes "function+0x12/0x34 [module]" from @text, unless the unwinder guessed it. */
static bool take_frame(struct warning *warning, const char *text)
{
	const char *start = strstr(text, "+0x"), *end, *function;

	if (!start || !strncmp(text, " ? ", 3))
		return false;
	while (start > text && !strchr(" :(", start[-1]))
		start--;
	/* A suffix such as ".cold" or ".isra.0" changes with the compiler. */
	function = scratch("%.*s", (int)strcspn(start, ".+"), start);
	for (size_t i = 0; i < ARRAY_SIZE(reporters); i++)
		if (!fnmatch(reporters[i], function, 0))
			return false;
	end = start + strcspn(start, " ,)");
	warning->function = function;
	warning->frame = scratch("%.*s", (int)(end - start), start);
	if (!strncmp(end, " [", 2))
		warning->module =
			scratch("%.*s", (int)strcspn(end + 2, " ]"), end + 2);
	return true;
}

/* A record is "PRIORITY,SEQUENCE,TIME,FLAGS;TEXT", and further lines of keys. */
static void take_record(struct reader *reader, char *record)
{
	long priority = strtol(record, NULL, 10);
	const struct heading *heading = NULL;
	char *text = strchr(record, ';');

	/* The kernel gives its own facility to no line from user space. */
	if (!text++ || (priority & LOG_FACMASK) != LOG_KERN)
		return;
	text[strcspn(text, "\n")] = '\0';
	unescape(text);
	/* Milder lines, as on a segfault, may begin with a name that a task chose. */
	if (LOG_PRI(priority) <= LOG_WARNING)
		heading = heading_of(text, reader->under_rule);
	reader->under_rule = !strncmp(text, "====", 4);

	if (heading && heading->form == DIE && reader->wants_die) {
		reader->wants_die = false;
	} else if (heading) {
		*scratch_add(reader->warnings) =
			(struct warning){ heading->kind, scratch("%s", text),
					  .times = 1 };
		reader->wants_frame = heading->form != NO_STACK;
		reader->wants_die = heading->form == BEFORE_DIE;
	} else if (LOG_PRI(priority) <= LOG_WARNING &&
		   !fnmatch("WARNING: *", text, 0)) {
		reader->advice.count++;
		reader->advice.evidence = scratch("%s", text);
	}
	if (reader->wants_frame &&
	    take_frame(&reader->warnings.at[reader->warnings.count - 1], text))
		reader->wants_frame = false;
}

static void read_log(struct reader *reader, const struct warnings *start)
{
	char record[MAX_RECORD + 1];
	int error = start->error;

	while (!error) {
		ssize_t length = read(start->log, record, MAX_RECORD);

		if (length > 0) {
			record[length] = '\0';
			take_record(reader, record);
		} else if (length < 0 && errno == EPIPE) {
			reader->unread = "it has overrun; raise log_buf_len";
		} else {
			/* The real log has no end, unlike a container's stand-in. */
			error = length ? errno : ENODATA;
		}
	}
	if (error != EAGAIN)
		reader->unread =
			scratch("cannot read /dev/kmsg: %s", strerror(error));
}

static int compare_warnings(const void *left, const void *right)
{
	const struct warning *a = left, *b = right;

	return strcmp(a->kind, b->kind) ?:
					  compare_text(a->function, b->function);
}

static void add_times(void *to, const void *from)
{
	((struct warning *)to)->times += ((const struct warning *)from)->times;
}

static void add_warning(struct verdict *verdict, const struct warning *warning)
{
	static const struct rule rule = { "kernel.warning", KERNEL_WARNING,
					  OBJECT_FUNCTION };
	struct reading *reading = scratch_alloc(1, sizeof(*reading));
	struct member *member = scratch_alloc(1, sizeof(*member));

	*reading = (struct reading){ &rule, .cause = warning->kind,
				     .record = warning, .expected = ABSENT,
				     .observed = ABSENT };
	*member = (struct member){ reading,
				   { warning->function, NULL, ABSENT, ABSENT,
				     ABSENT },
				   warning->times };
	member->suppressed = is_suppressed(verdict->suppressions, member);
	add_finding(&verdict->findings, verdict->audit.first.snap, member, 1);
}

void warnings_judge(const struct warnings *start, struct verdict *verdict)
{
	/* Before the log is read, so that whatever was counted is in it. */
	int64_t missing = MAX(read_count() - start->count,
			      !!(read_taint() & ~start->taint));
	struct reader reader = { .advice = { REMARK_KERNEL_ADVICE } };

	read_log(&reader, start);
	for_each(warning, reader.warnings)
		*scratch_add(verdict->warnings) = *warning;
	missing -= (int64_t)reader.warnings.count;
	if (missing > 0)
		*scratch_add(reader.warnings) =
			(struct warning){ "unlogged", .times = missing };
	array_merge(reader.warnings, compare_warnings, add_times);
	for_each(warning, reader.warnings)
		add_warning(verdict, warning);
	set_aside(&verdict->asides,
		  (struct aside){ REMARK_KERNEL_LOG, !!reader.unread,
				  reader.unread });
	set_aside(&verdict->asides, reader.advice);
}
