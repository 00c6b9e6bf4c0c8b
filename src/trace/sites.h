/* SPDX-License-Identifier: BSD-2-Clause */
/* The sites of the modules that are loaded. Hold the process's lock for all of these. */
#ifndef TRACE_SITES_H
#define TRACE_SITES_H

#include "trace/api.h"

/* Returns 0, or the negative errno with which the system refused to let code be patched. */
int sites_add(struct mt_module *module);
void sites_remove(struct mt_module *module);

/* Switches every site as the selection now has it. Returns the same as sites_add(). */
int sites_update(void);

/* A site that the compiler has copied is visited once for each copy. */
typedef void site_visitor(void *context, struct mt_site *site);
void sites_visit_module(const struct mt_module *module, site_visitor *visit, void *context);
void sites_visit(site_visitor *visit, void *context);

/* What to tell the user of an error from the above. */
void sites_explain(int error, char *text, size_t size);

#endif
