/*
 * iolat: storage latency as histograms.
 *
 * The library never prints or exits. A failure is -errno, or NULL from a constructor.
 */
#ifndef IOLAT_IOLAT_H
#define IOLAT_IOLAT_H

#include <iolat/clock.h>
#include <iolat/hist.h>
#include <iolat/layout.h>
#include <iolat/record.h>
#include <iolat/registry.h>
#include <iolat/snapshot.h>
#include <iolat/table.h>
#include <iolat/version.h>

#endif
