/* An auction leaves each sensor's last comer a little better off elsewhere. The flow would move
 * them all there, and search for each one's way back; so the tolls are nudged until they stay. */
#include "plan/tolls/market.h"

/* Preferences weaker than this many increments are watched, and nudges run along chains of them for
 * this many passes. Each nudge leaves a margin of this many increments. */
static const double WEAK_INCREMENTS = 100, MARGIN = 0.01;
enum {
    MOST_PASSES = 100
};

/* A unit's second choice, and by how much that one's cost exceeds its own. */
typedef struct preference {
    double lead;
    int32_t own, other;
} preference;

static int32_t list_weak_preferences(bjx_market *market, double weak, preference *list) {
    int32_t count = 0;
    for (int32_t unit = 0; unit < market->units; unit++) {
        bjx_seat own = market->seats[unit];
        bjx_seat other = bjx_second_choice(market, unit);
        list[count] = (preference){other.paid - own.paid, own.col, other.col};
        count += list[count].lead + market->tolls[other.col] - market->tolls[own.col] < weak;
    }
    return count;
}

/* Lowers the units' own tolls or, if `raises`, raises the others'. False if none needed it. */
static bool nudge(const bjx_market *market, const preference *list, int32_t count, double margin,
                  bool raises) {
    double *tolls = market->tolls;
    bool has_moved = false;
    for (const preference *at = list; at < list + count; at++) {
        double lack = tolls[at->own] - tolls[at->other] - at->lead + margin;
        const bjx_stall *other = &market->stalls[at->other];
        if (lack <= margin / 2 || (raises ? other->load < other->room : tolls[at->own] == 0))
            continue;
        if (raises)
            tolls[at->other] += lack;
        else
            tolls[at->own] = bjx_max(tolls[at->own] - lack, 0);
        has_moved = true;
    }
    return has_moved;
}

bool bjx_widen_margins(bjx_market *market, bjx_workspace *workspace) {
    double increment = market->last_increment;
    preference *list = BJX_TAKE(workspace, market->units, preference);
    if (!list)
        return false;
    int32_t count = list_weak_preferences(market, WEAK_INCREMENTS * increment, list);
    for (int raises = 0; raises <= 1; raises++)
        for (int pass = 0; pass < MOST_PASSES && !bjx_stop_after(market->stop, 4 * (int64_t)count);
             pass++)
            if (!nudge(market, list, count, MARGIN * increment, raises))
                break;
    return true;
}
