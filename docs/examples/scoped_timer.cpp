/*
 * Times a scope, from C++.
 *
 *     c++ -std=c++17 -O2 scoped_timer.cpp $(pkg-config --cflags --libs iolat)
 */
#include <iolat/iolat.h>

#include <chrono>
#include <iostream>
#include <memory>
#include <thread>

class ScopedTimer
{
  public:
    explicit ScopedTimer(iolat_hist *hist) : hist_(hist), start_(iolat_now())
    {
    }

    ~ScopedTimer()
    {
        iolat_hist_record(hist_, iolat_elapsed_ns(start_));
    }

  private:
    iolat_hist *hist_;
    iolat_time start_;
};

int main()
{
    std::unique_ptr<iolat_hist, decltype(&iolat_hist_free)> sleeps(
        iolat_hist_new(IOLAT_LAYOUT_PRECISE), iolat_hist_free);
    if (!sleeps)
        return 1;
    for (int i = 0; i < 20; i++) {
        ScopedTimer timer(sleeps.get());
        std::this_thread::sleep_for(std::chrono::microseconds(500));
    }
    iolat_summary summary = iolat_hist_summary(sleeps.get());
    std::cout << summary.count << " sleeps, the longest " << summary.max_ns << " ns\n";
}
