/* The readers behind bjx_read_tsp, which frees whatever they leave in the file. */
#ifndef BJX_FORMATS_TSP_READERS_H
#define BJX_FORMATS_TSP_READERS_H

#include "bijex/tsp_files.h"
#include "formats/text.h"

/* BJX_HOLDS_TSPLIB, BJX_HOLDS_TSPLIB_TOUR or BJX_HOLDS_OTHER. */
bjx_tsp_contents bjx_tsplib_contents(bjx_span bytes);
bjx_error bjx_read_tsplib(bjx_span bytes, bjx_tsp_file *file, bjx_fault *fault);

typedef enum bjx_place_signs {
    BJX_NO_PLACES,
    BJX_PLACES_OR_COSTS, /* x and y might be the names of two columns of costs */
    BJX_SURELY_PLACES,
} bjx_place_signs;

bjx_place_signs bjx_signs_of_places(bjx_span bytes);
bjx_error bjx_read_places(bjx_span bytes, char decimal, bjx_tsp_data data, bjx_tsp_file *file,
                          bjx_fault *fault);

#endif
