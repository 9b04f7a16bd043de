/* The walker's table of swaps, in the arithmetic that the including file defines. */

BJX_INLINE value *cell_of(const bjx_walker *walker, int32_t i, int32_t j) {
    return (value *)walker->cells + walker->landscape->column[j] + (size_t)i * BJX_BLOCK;
}

BJX_INLINE const value *row_of(const bjx_walker *walker, const void *rows, int32_t index) {
    return (const value *)rows + (size_t)index * (size_t)walker->landscape->pitch;
}

/* Adds amounts[k] to the cell of the swap of r and k, for every k. */
BJX_INLINE void add_to_swaps(const bjx_walker *walker, int32_t r, const value *restrict amounts) {
    int32_t n = walker->landscape->n;
    value *restrict above = cell_of(walker, 0, r);
    for (int32_t k = 0; k < r; k++)
        above[k * BJX_BLOCK] += amounts[k];
    for (int32_t first = n - BJX_BLOCK; first + BJX_BLOCK > r + 1; first -= BJX_BLOCK) {
        value *beside = cell_of(walker, r, first);
        BJX_UNROLL
        for (int k = 0; k < BJX_BLOCK; k += LANES)
            store(beside + k, load(beside + k) + load(amounts + first + k));
    }
}

/* Gives each swap of j half of its cell: load(k, p[j]), and the link that the loads miscount. */
static void load_facility(bjx_walker *walker, int32_t j) {
    const bjx_landscape *landscape = walker->landscape;
    int32_t n = landscape->n, location = walker->placement[j];
    value *loads = walker->scratch[0], *part = walker->scratch[1], *routes = walker->v[0];
    for (int t = 0; t < landscape->term_count; t++) {
        const bjx_term *term = &landscape->terms[t];
        const value *distance = (const value *)term->distance + (size_t)location * (size_t)n;
        const value *flow = row_of(walker, term->flow, j);
        for (int32_t k = 0; k < n; k++)
            routes[k] = distance[walker->placement[k]];
        weigh_rows(walker, term, routes, part);
        for (int32_t k = -landscape->lead; k < n; k += LANES)
            store(loads + k, t ? load(loads + k) - load(part + k)
                               : load(part + k) + load(flow + k) * load(routes + k));
    }
    for (int32_t k = 0; landscape->linear && k < n; k++)
        loads[k] += row_of(walker, landscape->linear, location)[k];
    ((value *)walker->own)[j] = loads[j];
    add_to_swaps(walker, j, loads);
}

/* Fills the table, with no update pending. False if stopped. */
static bool load_table(bjx_walker *walker, const int32_t *placement, bjx_stop *stop) {
    const bjx_landscape *landscape = walker->landscape;
    int64_t work = (int64_t)bjx_move_work(landscape) / 2;
    if (bjx_stop_after(stop, work))
        return false;
    memset(walker->cells, 0, landscape->cell_count * sizeof(value));
    for (int32_t i = 0; i < landscape->n; i++) {
        walker->placement[i] = placement[i];
        walker->holder[placement[i]] = i;
    }
    for (int32_t j = 0; j < landscape->n; j++) {
        if (bjx_stop_after(stop, work))
            return false;
        load_facility(walker, j);
    }
    for (int t = 0; t < landscape->term_count; t++) {
        memset(walker->u[t], 0, (size_t)landscape->n * sizeof(value));
        memset(walker->v[t], 0, (size_t)landscape->n * sizeof(value));
    }
    return true;
}

/* What the pending update will add to a cell. */
BJX_INLINE value pending(const bjx_walker *walker, int t, int32_t i, int32_t j) {
    const value *u = walker->u[t], *v = walker->v[t];
    return u[i] * v[j] + v[i] * u[j];
}

BJX_INLINE void update_block(bjx_walker *walker, int t, int32_t first) {
    const int32_t *first_twin = walker->landscape->first_twin + first;
    const value *u = walker->u[t], *v = walker->v[t], *own = walker->own;
    value *row_factors = walker->scratch[2], *cell = cell_of(walker, 0, first);
    column_factors columns[BLOCK_VECTORS];
    ranks least[BLOCK_VECTORS], ends[BLOCK_VECTORS], worst = (ranks)fill(WORST);
    BJX_UNROLL
    for (int k = 0; k < BLOCK_VECTORS; k++) {
        int32_t j = first + k * LANES;
        columns[k] = prepare_column(u + j, v + j, row_factors + j);
        ends[k] = load_indices(first_twin + k * LANES);
        least[k] = worst;
    }
    ptrdiff_t i = 0, common_end = first_twin[0], last_end = first_twin[BJX_BLOCK - 1];
    _Pragma("GCC unroll 2") for (; i < common_end; i++, cell += BJX_BLOCK) {
        value row_u = u[i], row_v = v[i], row_factor = row_factors[i], row_own = own[i];
        BJX_UNROLL
        for (int k = 0; k < BLOCK_VECTORS; k++) {
            values sum = load(cell + k * LANES) + cell_update(columns[k], row_u, row_v, row_factor);
            store(cell + k * LANES, sum);
            least[k] = least_of(least[k], (ranks)(sum - row_own));
        }
    }
    for (ranks row = (ranks)fill((value)i); i < last_end; i++, cell += BJX_BLOCK, row += 1) {
        value row_u = u[i], row_v = v[i], row_factor = row_factors[i], row_own = own[i];
        BJX_UNROLL
        for (int k = 0; k < BLOCK_VECTORS; k++) {
            values sum = load(cell + k * LANES) + cell_update(columns[k], row_u, row_v, row_factor);
            store(cell + k * LANES, sum);
            least[k] = least_of(least[k], choose(row < ends[k], (ranks)(sum - row_own), worst));
        }
    }
    BJX_UNROLL
    for (int k = 0; k < BLOCK_VECTORS; k++)
        store((value *)walker->column_least + first + k * LANES, (values)least[k]);
}

/* Applies one term's pending update, and finds the columns' least cells on the way. */
static void update_table(bjx_walker *walker, int t) {
    for (int32_t first = -walker->landscape->lead; first < walker->landscape->n; first += BJX_BLOCK)
        update_block(walker, t, first);
}

/* One term's share in the swap of r and s. Their own swaps need more than the common update:
 * `shift` is how each facility's load differs between their two locations. */
BJX_INLINE void start_update(bjx_walker *walker, int t, int32_t r, int32_t s) {
    const bjx_landscape *landscape = walker->landscape;
    const bjx_term *term = &landscape->terms[t];
    int32_t n = landscape->n, from = walker->placement[r], to = walker->placement[s];
    const value *restrict routes_from = (const value *)term->distance + (size_t)from * (size_t)n;
    const value *restrict routes_to = (const value *)term->distance + (size_t)to * (size_t)n;
    const value *flow_r = row_of(walker, term->flow, r), *flow_s = row_of(walker, term->flow, s);
    const int32_t *restrict placement = walker->placement;
    value *u = walker->u[t], *restrict v = walker->v[t], *own = walker->own;
    value *shift = walker->scratch[0], *for_s = walker->scratch[1];
    _Pragma("GCC unroll 4") for (int32_t k = 0; k < n; k++) v[k] =
        routes_to[placement[k]] - routes_from[placement[k]];
    weigh_rows(walker, term, v, shift);
    for (int32_t k = -landscape->lead; t && k < n; k += LANES)
        store(shift + k, -load(shift + k));
    for (int32_t k = -landscape->lead; !t && landscape->linear && k < n; k += LANES)
        store(shift + k, load(shift + k) + load(row_of(walker, landscape->linear, to) + k) -
                             load(row_of(walker, landscape->linear, from) + k));
    value apart = v[s] - v[r];
    value for_own_r = shift[r] + (flow_r[r] - flow_s[r]) * apart;
    value for_own_s = shift[s] + (flow_r[s] - flow_s[s]) * apart;
    for (int32_t k = -landscape->lead; k < n; k += LANES) {
        values links = load(flow_r + k) - load(flow_s + k), routes = load(v + k);
        values common = load(shift + k) + links * apart, twice = t ? fill(0) : routes + routes;
        store(u + k, links);
        store(own + k, load(own + k) + links * routes);
        store(shift + k, common + load(flow_r + k) * twice);
        store(for_s + k, -common - load(flow_s + k) * twice);
    }
    own[r] += for_own_r;
    own[s] -= for_own_s;
    add_to_swaps(walker, r, shift);
    add_to_swaps(walker, s, for_s);
}

/* Swaps r < s, which changes the cost by `change`. The first term's update is left pending. */
static void make_swap(bjx_walker *walker, int32_t r, int32_t s, value change) {
    const value *own = walker->own;
    if (walker->landscape->term_count == 2) {
        start_update(walker, 1, r, s);
        update_table(walker, 1);
    }
    start_update(walker, 0, r, s);
    *cell_of(walker, r, s) = own[r] + own[s] - change - pending(walker, 0, r, s);
    int32_t from = walker->placement[r], to = walker->placement[s];
    walker->placement[r] = to;
    walker->placement[s] = from;
    walker->holder[to] = r;
    walker->holder[from] = s;
}
