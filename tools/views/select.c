// SPDX-License-Identifier: GPL-2.0-only
/* Which events --pid, --uid, --probe, --file, --module, --cgroup, --pmu mean. */
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "views/events.h"

struct selection {
	const struct view *view;
	char *file, *module, *cgroup;
	/* The file's identity, which only the running kernel can confirm. */
	char *device;
	int64_t inode; /* ABSENT for a whole file system */
	/* Per event: --pid means it; a holder matches --uid, or --cgroup. */
	bool *of_pid, *held_by_uid, *held_in_cgroup;
	/*
	 * What each event, or each link's or map's first reference, was found to
	 * be. Copies ask about their original, and slots about their map.
	 */
	unsigned int *originals, *bpf;
};

/* Tests are the OPTION() bits that something satisfies. */
#define TESTED (1U << 31)
#define IF(condition, name) ((condition) ? OPTION(name) : 0)

/* Whether @path, up to any @end, is @top or below it. */
static bool is_under(const char *path, const char *top, char end)
{
	size_t length = top ? strlen(top) : 0;

	return path && top && !strncmp(path, top, length) &&
	       (!path[length] || path[length] == '/' || path[length] == end);
}

/* A pin's path starts at a mount point that the snapshot does not know. */
static bool is_pin_under(const char *pin, const char *top)
{
	if (!pin || !top)
		return false;
	if (is_under(top, "/sys/fs/bpf", 0))
		return is_under(pin, top + strlen("/sys/fs/bpf"), 0);
	return strlen(top) >= strlen(pin) &&
	       !strcmp(top + strlen(top) - strlen(pin), pin);
}

static bool has_uid(const void *context, int pid)
{
	const struct view *view = context;

	return task_or_blank(view->snap, pid)->uid == view->uid;
}

static bool is_in_cgroup(const void *context, int pid)
{
	const struct selection *selection = context;

	return is_under(task_or_blank(selection->view->snap, pid)->cgroup,
			selection->cgroup, 0);
}

static unsigned int test_pins(const struct selection *selection,
			      const struct holder *holder)
{
	const struct snapshot *snap = selection->view->snap;
	const struct bpf_reference *first;
	unsigned int *passed;
	size_t count;

	first = snapshot_bpf_references(snap, holder, &count);
	if (!first)
		return 0;
	passed = &selection->bpf[first - snap->bpf_references.at];
	if (*passed)
		return *passed;
	for (size_t i = 0; i < count; i++)
		*passed |=
			TESTED |
			IF(is_pin_under(first[i].pin, selection->file), FILE);
	return *passed;
}

static bool is_glob(const char *glob, const char *text)
{
	return glob && text && !fnmatch(glob, text, 0);
}

static bool is_on_probe(const struct event *event, const char *glob)
{
	const char *name = event->kind ? strchr(event->kind, ':') : NULL;

	/* tracefs writes GROUP/NAME where perf writes GROUP:NAME. */
	if (!glob || !name)
		return false;
	return is_glob(glob, event->kind) || is_glob(glob, name + 1) ||
	       is_glob(glob, scratch("%.*s/%s", (int)(name - event->kind),
				     event->kind, name + 1)) ||
	       is_glob(glob, event->probe) ||
	       is_glob(scratch("%s[+:]0x*", glob), event->probe);
}

static bool is_on_file(const struct selection *selection,
		       const struct event *event)
{
	if (selection->device &&
	    !compare_text(selection->device, event->probe_device) &&
	    (!known(selection->inode) ||
	     selection->inode == event->probe_inode))
		return true;
	return event->probe && *event->probe == '/' &&
	       is_under(event->probe, selection->file, ':');
}

static bool is_of_module(const struct snapshot *snap, const struct event *event,
			 const char *module)
{
	return module && (!compare_text(event->module, module) ||
			  (event->origin == ORIGIN_KERNEL &&
			   strstr(event_keeper(snap, event).name,
				  scratch("[%s]", module))));
}

static unsigned int test_original(const struct selection *selection,
				  const struct event *event)
{
	const struct view *view = selection->view;
	const struct snapshot *snap = view->snap;
	unsigned int passed =
		TESTED | IF(event->creator_uid == view->uid, UID) |
		IF(is_on_probe(event, view->option[OPT_PROBE]), PROBE) |
		IF(is_on_file(selection, event), FILE) |
		IF(is_of_module(snap, event, selection->module), MODULE) |
		IF(is_under(event->cgroup, selection->cgroup, 0), CGROUP) |
		IF(is_glob(view->option[OPT_PMU], event->pmu), PMU);

	for (size_t i = 0; i < event->nr_holders; i++)
		passed |= test_pins(selection, &event->holders[i]);
	return passed;
}

static unsigned int test_event(const struct selection *selection,
			       const struct event *event)
{
	const struct view *view = selection->view;
	const struct event *root = event_root(view->snap, event);
	ptrdiff_t index = event - view->snap->events.at;
	unsigned int *passed =
		&selection->originals[root - view->snap->events.at];

	if (!*passed)
		*passed = test_original(selection, root);
	return *passed | IF(selection->of_pid[index], PID) |
	       IF(selection->held_by_uid[index], UID) |
	       IF(selection->held_in_cgroup[index], CGROUP);
}

bool selection_has(const struct selection *selection, const struct event *event)
{
	unsigned int wanted = 0;

	for (int option = OPT_PID; option <= OPT_PMU; option++)
		if (selection->view->option[option])
			wanted |= 1U << option;
	return !wanted || (test_event(selection, event) & wanted) == wanted;
}

/* Without a slash at its end, so that the root is "". */
static char *trimmed(char *path)
{
	for (size_t end = strlen(path); end && path[end - 1] == '/'; end--)
		path[end - 1] = '\0';
	return path;
}

static void choose_file(struct selection *selection, const char *path)
{
	bool live = selection->view->snap->live;
	char *resolved = live ? realpath(path, NULL) : NULL;
	struct statx file;

	if (!resolved && *path != '/')
		fail_usage("--file: give '%s' as a path from /, since it is not here to look at",
			   printable(path));
	selection->file = trimmed(resolved ?: xstrdup(path));
	if (!live || statx(AT_FDCWD, path, 0, STATX_TYPE | STATX_INO, &file))
		return;
	selection->device =
		xasprintf("%u:%u", file.stx_dev_major, file.stx_dev_minor);
	selection->inode = (int64_t)file.stx_ino;
	if (S_ISDIR(file.stx_mode) &&
	    file.stx_attributes & STATX_ATTR_MOUNT_ROOT)
		selection->inode = ABSENT;
}

static void choose_cgroup(struct selection *selection, const char *path)
{
	static const char mount[] = "/sys/fs/cgroup";

	if (is_under(path, mount, 0))
		path += strlen(mount);
	selection->cgroup = trimmed(xasprintf("/%s", path + strspn(path, "/")));
}

static void check_pid(const struct selection *selection)
{
	const struct view *view = selection->view;

	if (snapshot_task(view->snap, view->pid))
		return;
	for_each(event, view->snap->events)
		if (test_event(selection, event) & OPTION(PID))
			return;
	view_fail_pid(view);
}

struct selection *selection_new(const struct view *view)
{
	struct selection *selection = xcalloc(1, sizeof(*selection));
	const char *const *option = view->option;

	selection->view = view;
	selection->originals = xcalloc(view->snap->events.count, sizeof(int));
	selection->bpf = xcalloc(view->snap->bpf_references.count, sizeof(int));
	if (option[OPT_FILE])
		choose_file(selection, option[OPT_FILE]);
	if (option[OPT_CGROUP])
		choose_cgroup(selection, option[OPT_CGROUP]);
	if (option[OPT_MODULE]) {
		/* modprobe takes dashes for the kernel's underscores. */
		selection->module = xstrdup(option[OPT_MODULE]);
		for (char *dash = selection->module;
		     (dash = strchr(dash, '-'));)
			*dash = '_';
	}
	selection->of_pid = events_of_pid(view->snap, view->pid);
	selection->held_by_uid =
		events_held_by(view->snap,
			       (struct pid_filter){ has_uid, view });
	selection->held_in_cgroup =
		events_held_by(view->snap,
			       (struct pid_filter){ is_in_cgroup, selection });
	if (option[OPT_PID])
		check_pid(selection);
	return selection;
}

void selection_free(struct selection *selection)
{
	free(selection->file);
	free(selection->device);
	free(selection->module);
	free(selection->cgroup);
	free(selection->of_pid);
	free(selection->held_by_uid);
	free(selection->held_in_cgroup);
	free(selection->originals);
	free(selection->bpf);
	free(selection);
}
