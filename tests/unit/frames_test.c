// SPDX-License-Identifier: GPL-2.0-only
/* Frames as source lines, for a toy kernel that prints frames of its own. */
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness.h"
#include "lib/frames.h"
#include "lib/message.h"
#include "lib/text.h"

#define RELEASE "6.99.0-toy"

/* The order in which the toy prints them. */
enum toy_frame {
	NESTED,
	SHORT_TWIN,
	LONG_TWIN,
	NAMESAKE,
	COPY,
	DRIVER
};

static const char *toy_frames[DRIVER + 1];
static const char *toy;
static struct frames *frames;

/* Runs a script of the shell in the toy's directory. */
static void shell(const char *script)
{
	const char *command = scratch("set -e; cd '%s'; %s", toy, script);
	pid_t pid = fork();
	int status;

	if (!pid) {
		execlp("sh", "sh", "-c", command, NULL);
		_exit(127);
	}
	assert_int_equal(waitpid(pid, &status, 0), pid);
	assert_int_equal(status, 0);
}

static const char *in_toy(const char *name)
{
	return scratch("%s/%s", toy, name);
}

static void build_toy(const char *compiler)
{
	char *text;

	toy = temporary_path("");
	shell(scratch("'%s/tests/unit/toy-kernel' %s %s >frames",
		      UNIT_SOURCE_DIR, RELEASE, compiler));
	text = scratch("%s", file_content(in_toy("frames")));
	for (size_t i = 0; i < ARRAY_SIZE(toy_frames); i++) {
		toy_frames[i] = strsep(&text, "\n");
		assert_contains(toy_frames[i], "+0x");
	}
}

static int build_with_gcc(void **state)
{
	build_toy("gcc");
	return 0;
}

static int build_with_clang(void **state)
{
	build_toy("clang");
	return 0;
}

static int tear_down(void **state)
{
	if (frames)
		frames_close(frames);
	frames = NULL;
	shell("rm -rf root");
	return 0;
}

static void open_toy(const char *vmlinux, bool running)
{
	if (frames)
		frames_close(frames);
	frames = frames_open(&(struct frames_kernel){
		.release = RELEASE,
		.vmlinux = vmlinux ? in_toy(vmlinux) : NULL,
		.root = in_toy("root"),
		.running = running,
	});
}

static const char *text_of(const char *frame)
{
	struct words lines = frame_text(frames, frame);
	const char *text = NULL;

	for_each(line, lines)
		text = join(text, "\n", *line);
	return text;
}

#define assert_frame(which, text) \
	assert_string_equal(text_of(toy_frames[which]), text)
#define assert_unchanged(frame) assert_string_equal(text_of(frame), frame)

#define SHORT_TWIN_TEXT "twin at kernel/short.c:4"
#define DRIVER_TEXT "event_init at drivers/toy-pmu.c:4 [toy_pmu]"

/* What frames_open() says as it exits. */
static const char *refusal(const char *vmlinux, bool running)
{
	const char *errors = temporary_file("");
	int status;
	pid_t pid;

	fflush(NULL);
	pid = fork();
	if (!pid) {
		if (freopen(errors, "w", stderr))
			open_toy(vmlinux, running);
		_exit(0);
	}
	assert_int_equal(waitpid(pid, &status, 0), pid);
	assert_true(WIFEXITED(status));
	assert_int_equal(WEXITSTATUS(status), STATUS_TROUBLE);
	assert_contains(file_content(errors), "; give the vmlinux of " RELEASE);
	return file_content(errors);
}

/* The address itself is on a later line than the call. */
static void inlined_calls_come_innermost_first(void **state)
{
	open_toy("build/vmlinux", false);
	assert_frame(NESTED, "inner at include/nest.h:4 (inlined)\n"
			     "outer at include/nest.h:9 (inlined)\n"
			     "start_kernel at init/main.c:6");
	assert_int_equal(frame_source(frames, toy_frames[NESTED]).count, 3);
}

static void the_size_tells_static_functions_apart(void **state)
{
	open_toy("build/vmlinux", false);
	assert_frame(SHORT_TWIN, SHORT_TWIN_TEXT);
	assert_frame(LONG_TWIN, "twin at kernel/long.c:4");
}

static void namesakes_of_one_size_are_not_guessed(void **state)
{
	open_toy("build/vmlinux", false);
	assert_unchanged(toy_frames[NAMESAKE]);
}

static void copies_of_one_function_need_no_guess(void **state)
{
	open_toy("build/vmlinux", false);
	assert_frame(COPY, "copy at include/copy.h:3");
}

static void the_start_of_a_function_is_its_own(void **state)
{
	const char *size = strchr(toy_frames[SHORT_TWIN], '/');

	open_toy("build/vmlinux", false);
	assert_string_equal(text_of(scratch("twin+0x0%s", size)),
			    "twin at kernel/short.c:3");
}

static void other_frames_stay_as_they_are(void **state)
{
	const char *size = strchr(toy_frames[SHORT_TWIN], '/');

	open_toy("build/vmlinux", false);
	assert_unchanged("");
	assert_unchanged("?");
	assert_unchanged("twin+0x9");
	assert_unchanged("twin+0x9/0x999");
	assert_unchanged("twin+0xfffffffffffffffffff/0xfffffffffffffffffff");
	assert_unchanged("nowhere+0x9/0x20");
	assert_unchanged(scratch("twin+0x999%s", size));
	assert_unchanged(scratch("%s [toy_pmu]", toy_frames[SHORT_TWIN]));
	assert_unchanged(scratch("%s [absent]", toy_frames[SHORT_TWIN]));
	assert_unchanged(scratch("%s [../x]", toy_frames[SHORT_TWIN]));
	assert_string_equal(text_of("\033[2J+0x1/0x2"), "\\x1b[2J+0x1/0x2");
}

static void a_module_is_found_in_the_build_tree(void **state)
{
	open_toy("build/vmlinux", false);
	assert_frame(DRIVER, DRIVER_TEXT);
}

static void nothing_changes_without_debug_information(void **state)
{
	open_toy(NULL, true);
	assert_unchanged(toy_frames[SHORT_TWIN]);
	assert_unchanged(toy_frames[DRIVER]);
}

/* Puts what "objcopy @options" makes of @file at @path on the toy's machine. */
static void install(const char *file, const char *options, const char *path)
{
	shell(scratch("to=root%s; mkdir -p ${to%%/*}; objcopy %s %s $to", path,
		      options, file));
}

static void files_of_debug_information_alone_are_found(void **state)
{
	install("build/vmlinux", "--only-keep-debug",
		"/usr/lib/debug/boot/vmlinux-" RELEASE ".debug");
	install("build/drivers/toy-pmu.ko", "--only-keep-debug",
		"/usr/lib/debug/lib/modules/" RELEASE "/a/b/toy-pmu.ko.debug");
	open_toy(NULL, false);
	assert_frame(SHORT_TWIN, SHORT_TWIN_TEXT);
	assert_frame(DRIVER, DRIVER_TEXT);
}

static void unfit_files_in_the_usual_places_are_passed_over(void **state)
{
	install("other/vmlinux", "", "/usr/lib/debug/boot/vmlinux-" RELEASE);
	install("build/vmlinux", "-g", "/boot/vmlinux-" RELEASE);
	install("build/drivers/toy-pmu.ko", "-g",
		"/usr/lib/debug/lib/modules/" RELEASE "/toy-pmu.ko");
	open_toy(NULL, false);
	assert_unchanged(toy_frames[SHORT_TWIN]);
	assert_unchanged(toy_frames[DRIVER]);

	install("build/vmlinux", "", "/lib/modules/" RELEASE "/build/vmlinux");
	install("build/drivers/toy-pmu.ko", "",
		"/lib/modules/" RELEASE "/toy_pmu.ko");
	shell("xz root/lib/modules/*/toy_pmu.ko");
	open_toy(NULL, false);
	assert_frame(SHORT_TWIN, SHORT_TWIN_TEXT);
	assert_frame(DRIVER, DRIVER_TEXT);
}

static void the_running_kernel_needs_its_own_build(void **state)
{
	const char *notes = "-O binary -j .note.gnu.build-id";
	const char *module = "/sys/module/toy_pmu/notes/.note.gnu.build-id";

	install("build/vmlinux", notes, "/sys/kernel/notes");
	install("build/drivers/toy-pmu.ko", notes, module);
	open_toy("build/vmlinux", true);
	assert_frame(SHORT_TWIN, SHORT_TWIN_TEXT);
	assert_frame(DRIVER, DRIVER_TEXT);

	install("other/vmlinux", notes, module);
	open_toy("build/vmlinux", true);
	assert_unchanged(toy_frames[DRIVER]);

	install("other/vmlinux", notes, "/sys/kernel/notes");
	assert_contains(refusal("build/vmlinux", true), "another build");
	open_toy("build/vmlinux", false);
	assert_frame(SHORT_TWIN, SHORT_TWIN_TEXT);
}

static void a_bad_vmlinux_is_refused_with_the_cause(void **state)
{
	install("build/vmlinux", "-g", "/stripped");
	shell("mkfifo root/pipe; head -c 2000 build/vmlinux >root/cut");
	assert_contains(refusal("absent", false), "absent: No such file");
	assert_contains(refusal("build", false), "not a regular file");
	assert_contains(refusal("root/pipe", false), "not a regular file");
	assert_contains(refusal("frames", false), "not a whole ELF file");
	assert_contains(refusal("root/cut", false), "root/cut: it ");
	assert_contains(refusal("root/stripped", false), "no debug inform");
	assert_contains(refusal("build/drivers/toy-pmu.ko", false),
			"not a kernel");
	assert_contains(refusal("other/vmlinux", false),
			"it is Linux " RELEASE "+;");
}

#define TEST(name) cmocka_unit_test_teardown(name, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(inlined_calls_come_innermost_first),
		TEST(the_size_tells_static_functions_apart),
		TEST(namesakes_of_one_size_are_not_guessed),
		TEST(copies_of_one_function_need_no_guess),
		TEST(the_start_of_a_function_is_its_own),
		TEST(other_frames_stay_as_they_are),
		TEST(a_module_is_found_in_the_build_tree),
		TEST(nothing_changes_without_debug_information),
		TEST(files_of_debug_information_alone_are_found),
		TEST(unfit_files_in_the_usual_places_are_passed_over),
		TEST(the_running_kernel_needs_its_own_build),
		TEST(a_bad_vmlinux_is_refused_with_the_cause),
	};

	return cmocka_run_group_tests(tests, build_with_gcc, NULL) +
	       cmocka_run_group_tests(tests, build_with_clang, NULL);
}
