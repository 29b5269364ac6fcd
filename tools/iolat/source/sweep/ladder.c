/* The rates to offer. They come from fixed scales, which get finer towards the capacity. */
#include "source/sweep/stepper.h"

#include <math.h>

/* In hundredths of a power of ten, each with the share of the capacity from which it is used. */
static const struct {
    int hundredths;
    double from_share;
} rungs[] = {
    {100, 0.03}, {110, 0.7},  {125, 0.35}, {140, 0.7},  {150, 0.35}, {175, 0.7},  {200, 0.03},
    {225, 0.7},  {250, 0.35}, {275, 0.7},  {300, 0.35}, {350, 0.7},  {400, 0.35}, {450, 0.7},
    {500, 0.03}, {550, 0.7},  {600, 0.35}, {700, 0.7},  {800, 0.35}, {900, 0.7},
};

struct values ladder_of(double capacity_per_s, double least_per_s)
{
    struct values rates = {0};
    for (int power = -1; power < 10; power++) {
        for (size_t i = 0; i < LENGTH(rungs); i++) {
            double rate = rungs[i].hundredths * pow(10, power + 1) / 1000;
            /* A quick disk has time for a step that is lighter still. */
            double from_share = i == 0 && rate >= 100 ? 0.003 : rungs[i].from_share;
            if (rate >= least_per_s && rate >= from_share * capacity_per_s)
                APPEND(rates, rate);
            if (rate >= 1.3 * capacity_per_s)
                return rates;
        }
    }
    return rates;
}
