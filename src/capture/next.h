/* SPDX-License-Identifier: BSD-2-Clause */
/* Finds the functions that the preload stands in front of. */
#ifndef CAPTURE_NEXT_H
#define CAPTURE_NEXT_H

/*
 * The definition that the program would have reached without us; `library` is part of the file
 * name of the library that should have it. Ends the program, as the loader would, if there is none.
 */
void *next_definition(const char *symbol, const char *library);

/* The next definition of a function, with its type; looked up once. */
#define NEXT(function, library)                                                                    \
	({                                                                                         \
		static void *next_;                                                                \
		void *found_ = __atomic_load_n(&next_, __ATOMIC_RELAXED);                          \
		if (!found_)                                                                       \
			__atomic_store_n(&next_, found_ = next_definition(#function, library),     \
					 __ATOMIC_RELAXED);                                        \
		(typeof(&(function)))found_;                                                       \
	})

#endif
