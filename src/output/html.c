// SPDX-License-Identifier: BSD-2-Clause
/* The frame of the page. Its script, in output/page, draws everything from the data. */
#include "output/report_view.h"

static const char page_style[] = {
#embed "page/page.css" suffix(, 0)
};

static const char page_script[] = {
#embed "page/common.js" suffix(, )
#embed "page/layout.js" suffix(, )
#embed "page/fabric.js" suffix(, )
#embed "page/closeup.js" suffix(, )
#embed "page/charts.js" suffix(, )
#embed "page/tables.js" suffix(, )
#embed "page/page.js" suffix(, 0)
};

/* With no '<', nothing in it can end the element that holds it. */
static void add_inert(struct buffer *out, struct buffer *content, const char *special,
		      const char *const *replacements)
{
	for (const char *text = buffer_text(content); *text;) {
		const size_t plain = strcspn(text, special);

		buffer_add(out, text, plain);
		text += plain;
		if (*text)
			buffer_add_text(out, replacements[strchr(special, *text++) - special]);
	}
	out->failed |= content->failed;
	content->size = 0;
}

void add_report_html(struct buffer *out, const struct diagnosis *diagnosis,
		     const struct inputs *inputs)
{
	struct buffer content = {};

	buffer_add_text(
		out, "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
		     "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
		     "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
		     "<meta name=\"viewport\" content=\"width=device-width\">\n"
		     "<title>madtrace report</title>\n<style>\n");
	buffer_add_text(out, page_style);
	/* For a mail program's preview, which runs no script. */
	buffer_add_text(out, "</style>\n<main><p>Open this page in a browser that runs its script "
			     "to see the pictures.</p><pre>\n");
	add_report_text(&content, diagnosis, inputs, false, false);
	add_inert(out, &content, "<&", (const char *const[]){ "&lt;", "&amp;" });
	buffer_add_text(out, "</pre></main>\n<script id=\"data\" type=\"application/json\">");
	add_page_data(&content, diagnosis, inputs);
	add_inert(out, &content, "<", (const char *const[]){ "\\u003c" });
	buffer_add_text(out, "</script>\n<script>\n");
	buffer_add_text(out, page_script);
	buffer_add_text(out, "</script>\n</html>\n");
	buffer_free(&content);
}
