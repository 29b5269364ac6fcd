/* What `iolat record` and the shim must agree on. */
#ifndef PRELOAD_CONTRACT_H
#define PRELOAD_CONTRACT_H

#define REGISTRY_VARIABLE "IOLAT_REGISTRY"

/* An empty series with this label alone tells of a user whose programs cannot open the registry. */
#define UNSEEN_USER_LABEL "iolat_unseen_uid"

#endif
