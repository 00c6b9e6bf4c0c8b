// SPDX-License-Identifier: BSD-2-Clause
/* traced SCENE [COUNT]: a program that uses libmadtrace in the ways that give tracers trouble. */
#include <fcntl.h>
#include <madtrace/trace.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static long count;
static char *self;

static void count_up(const char *who)
{
	for (long i = 0; i < count; i++)
		MT_INFO("%s %ld", who, i);
}

static void counting(void)
{
	count_up("step");
}

static void last_words(void)
{
	counting();
	MT_CTX_INFO(mt_context_create("volume", NULL, NULL, NULL, -1), "last words");
}

static void killed(void)
{
	last_words();
	raise(SIGKILL);
}

static void crashing(void)
{
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
	last_words();
	raise(SIGSEGV);
}

/* Says how far it has got for certain, until someone kills it. */
static void endless(void)
{
	struct mt_context *context = mt_context_create("volume", NULL, NULL, NULL, -1);

	for (long i = 0;; i++) {
		MT_CTX_INFO(context, "step %ld", i);
		if (i % 1000 == 0)
			dprintf(STDOUT_FILENO, "%ld\n", i);
	}
}

static void execute_counting(void)
{
	execl(self, self, "counting", "2", NULL);
}

static void family(void)
{
	MT_INFO("before");
	if (!fork()) {
		count_up("child");
		execute_counting();
	}
	count_up("parent");
	wait(NULL);
	execute_counting();
}

/* The parent goes first; the child closes every descriptor, and opens a file of its own. */
static void daemonising(void)
{
	MT_INFO("before");
	if (fork())
		return;
	for (int fd = 3; fd < 1024; fd++)
		close(fd);
	for (int i = 0; i < 8; i++)
		open("own-file", O_WRONLY | O_CREAT, 0600);
	usleep(100000);
	count_up("daemon");
}

static void *log_once(void *number)
{
	MT_INFO("thread %ld", (long)number);
	return NULL;
}

static void churning(void)
{
	struct rusage usage;
	pthread_t thread;

	for (long i = 0; i < count; i++) {
		pthread_create(&thread, NULL, log_once, (void *)i);
		pthread_join(thread, NULL);
	}
	getrusage(RUSAGE_SELF, &usage);
	printf("%ld\n", usage.ru_maxrss);
}

static void *outlive(void *unused)
{
	usleep(50000);
	puts("last thread");
	return log_once(unused);
}

static void leaving_first_thread(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, outlive, NULL);
	pthread_exit(NULL);
}

static volatile sig_atomic_t handled;

static void log_from_handler(int signal)
{
	/* NOLINTNEXTLINE(bugprone-signal-handler): that it is safe is what this tests. */
	MT_INFO("handler %d of signal %d", handled++, signal);
}

static void interrupted(void)
{
	long steps = 0;

	signal(SIGALRM, log_from_handler);
	setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 100 }, { 0, 100 } }, NULL);
	while (handled < count)
		MT_DEBUG("step %ld", steps++);
	signal(SIGALRM, SIG_IGN);
	printf("%ld\n", steps + handled);
}

static void many_contexts(void)
{
	struct mt_context *kept = mt_context_create("kept", NULL, NULL, NULL, 0);

	for (long i = 0; i < count; i++) {
		char name[32];

		snprintf(name, sizeof(name), "c%ld", i);

		struct mt_context *context = mt_context_create(name, "a", "b", "d", 1);

		MT_CTX_INFO(context, "%s", name);
		mt_context_destroy(context);
		MT_CTX_INFO(kept, "kept");
		MT_INFO("none");
	}
	mt_context_destroy(kept);
}

static void one_context(void)
{
	struct mt_context *context =
		mt_context_create("a long name", "ip:192.0.2.1", "ip:192.0.2.2", "mlx5_0", 1);

	for (long i = 0; i < count; i++)
		MT_CTX_INFO(context, "%s %ld", "step", i);
	mt_context_destroy(context);
}

static void flooding(void)
{
	for (int window = 0; window < 2; window++) {
		usleep(window ? 5100000 : 0);
		for (long i = 0; i < count; i++)
			MT_ERROR_RATELIMITED("flood");
	}
}

/* clang-format off */
MT_EVENT_CLASS(empty, MT_PROTO(int x), MT_FIELDS(MT_INTEGER(int, x)), MT_ASSIGN(entry->x = x;), MT_PRINT("%d", x));
/* clang-format on */
MT_DEFINE_EVENT(empty, unused_event);

static _Atomic long passes;
static _Atomic int toggling = 1;

static void *run_site(void *unused)
{
	while (toggling)
		if (MT_TRACE_ENABLED(unused_event))
			passes++;
	return unused;
}

/* The site's state must be right after every switch, while another thread runs it. */
static void toggling_sites(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, run_site, NULL);
	for (long i = 0; i < count; i++) {
		const long before = passes;

		if (mt_enable("unused_event") || !MT_TRACE_ENABLED(unused_event))
			abort();
		while (passes == before && i % 50 == 0)
			;
		if (mt_disable("unused_event") || MT_TRACE_ENABLED(unused_event))
			abort();
	}
	toggling = 0;
	pthread_join(thread, NULL);
	counting();
}

static void tick(const char *word)
{
	MT_INFO("info %s", word);
	MT_DEBUG("debug %s", word);
}

static int obey(const char *verb, const char *argument)
{
	if (!strcmp(verb, "enable"))
		return mt_enable(argument);
	if (!strcmp(verb, "disable"))
		return mt_disable(argument);
	count = strtol(argument, NULL, 10);
	if (!strcmp(verb, "count"))
		counting();
	else if (!strcmp(verb, "error"))
		MT_ERROR("%s", argument);
	else if (!strcmp(verb, "dump"))
		mt_dump();
	else if (!strcmp(verb, "syslog"))
		mt_errors_to(MT_ERRORS_TO_SYSLOG);
	else if (!strcmp(verb, "tick"))
		tick(argument);
	return !strcmp(verb, "pid") ? getpid() : 0;
}

/* Takes a verb and an argument on each line, and answers with a number. */
static void serving(void)
{
	char line[256];

	while (fgets(line, sizeof(line), stdin)) {
		char *argument = line;

		line[strcspn(line, "\n")] = '\0';

		const char *verb = strsep(&argument, " ");

		dprintf(STDOUT_FILENO, "%d\n", obey(verb, argument ? argument : ""));
	}
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*play)(void);
	} scenes[] = {
		{ "counting", counting },     { "killed", killed },
		{ "crashing", crashing },     { "endless", endless },
		{ "family", family },	      { "daemon", daemonising },
		{ "churn", churning },	      { "pthread_exit", leaving_first_thread },
		{ "signals", interrupted },   { "contexts", many_contexts },
		{ "context", one_context },   { "flood", flooding },
		{ "toggle", toggling_sites }, { "serve", serving },
	};

	self = argv[0];
	count = argc > 2 ? strtol(argv[2], NULL, 10) : 1;
	for (size_t i = 0; argc > 1 && i < sizeof(scenes) / sizeof(scenes[0]); i++) {
		if (!strcmp(argv[1], scenes[i].name)) {
			scenes[i].play();
			return 0;
		}
	}
	return 2;
}
