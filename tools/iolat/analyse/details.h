/* What is known of one slow operation, in phrases that the terminal and the page both show. */
#ifndef ANALYSE_DETAILS_H
#define ANALYSE_DETAILS_H

#include "model/facts.h"

/* Its size and place, its process, its error, and what may excuse it. The flags are a terminal's.
 */
struct texts operation_details(const struct operation *operation, unsigned flags);

#endif
