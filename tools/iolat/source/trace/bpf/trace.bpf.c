/* The BPF programs of iolat trace, as one object. The command loads those that it needs. */
#include "devices.h"
#include "listing.h"

/* The kernel lends its tracing helpers only to programs whose licence is compatible with the GPL.
 */
char licence[] SEC("license") = "Dual BSD/GPL";
