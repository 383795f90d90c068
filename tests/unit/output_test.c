// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness.h"
#include "lib/file.h"
#include "lib/text.h"

static void any_text_is_printable_and_comes_back(void **state)
{
	srand48(1);
	for (int round = 0; round < 2000; round++) {
		char text[12] = "", *shown;

		for (size_t i = 0; i < sizeof(text) - 1; i++)
			text[i] = (char)(lrand48() % 2 ?
						 "\\x4a"[lrand48() % 4] :
						 lrand48());
		shown = xstrdup(printable(text));
		for (const char *at = shown; *at; at++)
			assert_in_range(*at, ' ', '~');
		unescape(shown);
		assert_string_equal(shown, text);
		free(shown);
	}
}

static void sizes_and_ages_read_well(void **state)
{
	assert_string_equal(human_bytes(1023), "1023 B");
	assert_string_equal(human_bytes(516 << 10), "516 KiB");
	assert_string_equal(human_bytes(-1536), "-1.5 KiB");
	assert_string_equal(human_bytes(INT64_MIN), "-8 EiB");
	assert_string_equal(human_bytes(ABSENT), "?");
	assert_string_equal(human_age(999), "999 ms");
	assert_string_equal(human_age(3200), "3.2 s");
	assert_string_equal(human_age(3 * 86400000), "3 d");
}

static void scratch_text_lasts_until_its_release(void **state)
{
	const char *early = scratch("early");
	size_t mark = scratch_mark();
	const char *late = scratch("late");

	for (int i = 0; i < 10000; i++)
		scratch("%d", i);
	assert_string_equal(late, "late");
	scratch_release(mark);
	assert_int_equal(scratch_mark(), mark);
	assert_string_equal(early, "early");
}

static void file_replace(const char *path, mode_t mode, const char *text)
{
	FILE *file = file_begin(path, mode);

	fputs(text, file);
	file_commit(file);
}

static void replacement_has_its_mode_and_follows_links(void **state)
{
	const char *link = temporary_path("link");
	struct stat status;

	assert_false(symlink("target", link));
	file_replace(link, 0644, "one");
	file_replace(link, 0600, "two");
	assert_string_equal(file_content(temporary_path("target")), "two");
	assert_false(lstat(link, &status));
	assert_true(S_ISLNK(status.st_mode));
	assert_false(stat(link, &status));
	assert_int_equal(status.st_mode & 0777, 0600);
}

static void open_descriptor_is_appended_to(void **state)
{
	const char *path = temporary_file("log\n");
	int fd = open(path, O_WRONLY | O_APPEND);

	file_replace(scratch("/dev/fd/%d", fd), 0600, "more");
	close(fd);
	assert_string_equal(file_content(path), "log\nmore");
}

static void past_the_size_limit(FILE *file)
{
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 1000, 1000 });
	fprintf(file, "%*s", 65536, "");
	file_commit(file);
}

static void terminated(FILE *file)
{
	raise(SIGTERM);
}

/* Returns the child's wait status, once sure that it left no trace. */
static int abandon(void (*mishap)(FILE *), const char *errors)
{
	const char *path = temporary_file("old");
	glob_t found;
	int status;
	pid_t pid;

	fflush(NULL);
	pid = fork();
	if (!pid) {
		dup2(open(errors, O_WRONLY), STDERR_FILENO);
		mishap(file_begin(path, 0600));
		_exit(0);
	}
	assert_int_equal(waitpid(pid, &status, 0), pid);
	assert_string_equal(file_content(path), "old");
	assert_int_equal(glob(temporary_path(".perf*"), 0, NULL, &found),
			 GLOB_NOMATCH);
	return status;
}

static void failed_save_leaves_the_old_file_whole(void **state)
{
	const char *errors = temporary_file("");

	assert_int_equal(abandon(past_the_size_limit, errors),
			 W_EXITCODE(2, 0));
	assert_contains(file_content(errors),
			"File too large; raise 'ulimit -f'");
	assert_int_equal(abandon(terminated, errors), W_EXITCODE(0, SIGTERM));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_text_is_printable_and_comes_back),
		cmocka_unit_test(sizes_and_ages_read_well),
		cmocka_unit_test(scratch_text_lasts_until_its_release),
		cmocka_unit_test(replacement_has_its_mode_and_follows_links),
		cmocka_unit_test(open_descriptor_is_appended_to),
		cmocka_unit_test(failed_save_leaves_the_old_file_whole),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
