#include <iolat/version.h>

int iolat_version(void)
{
    return IOLAT_VERSION_NUMBER;
}
