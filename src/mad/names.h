/* SPDX-License-Identifier: BSD-2-Clause */
/* Classes, methods, attributes and statuses in words. What has no name is given in hex. */
#ifndef MAD_NAMES_H
#define MAD_NAMES_H

#include <stddef.h>
#include <stdint.h>

/* Room for a number that stands in for a name. */
struct spare_name {
	char text[8];
};

/* A family is a class, or the result of mad_family(). */
const char *mad_class_name(uint16_t family, struct spare_name *spare);
/* What the class is for, to someone who does not know MADs; or null. */
const char *mad_class_purpose(uint8_t class);
const char *mad_method_name(uint8_t class, uint8_t method, struct spare_name *spare);
const char *mad_attribute_name(uint16_t family, uint16_t attribute, struct spare_name *spare);
const char *mad_status_name(uint8_t class, uint16_t status);

/* By its name, or a short one such as "smp" or "sa", in any letter case. */
bool mad_class_is_called(uint16_t family, const char *name);
/* The number of the class's attribute that has these `size` bytes as its name, or zero. */
uint16_t mad_attribute_called(uint16_t family, const char *name, size_t size);
/* Whether any class has an attribute of that name. */
bool mad_attribute_name_exists(const char *name);

#endif
