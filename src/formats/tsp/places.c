/* A table of places: a column of names, if any, and columns of coordinates, among others. */
#include "base/status.h"
#include "bijex/sheet.h"
#include "formats/dialect.h"
#include "formats/headings.h"
#include "formats/tsp/readers.h"

#include <math.h>
#include <stdlib.h>

#define LATITUDE "latitude|lat"
#define LONGITUDE "longitude|lon|lng|long"
#define EASTING "x|xcoord|xcoordinate|easting"
#define NORTHING "y|ycoord|ycoordinate|northing"
#define HEIGHT "z|zcoord|zcoordinate"

/* In order of preference: a shop has a name, and also a city. */
static const char *const NAME_HEADINGS[] = {
    "name|placename|cityname",
    "place|location|site|stop|label|customer|address|point|node",
    "city|town",
    "id",
    NULL,
};

enum {
    SAMPLED_LINES = 40 /* enough to get past any titles */
};

const char *bjx_coordinate_of(const char *heading) {
    const char *const kinds[][2] = {{LATITUDE, "latitude"}, {LONGITUDE, "longitude"},
                                    {EASTING, "x"},         {NORTHING, "y"},
                                    {HEIGHT, "z"},          {NAME_HEADINGS[0], "name"}};
    for (size_t k = 0; k < sizeof kinds / sizeof *kinds; k++)
        if (bjx_is_heading((bjx_span){heading, heading + strlen(heading)}, kinds[k][0]))
            return kinds[k][1];
    return NULL;
}

/* Whether x heads a row as well as a column, as in a square table of distances. */
static bool names_row_too(bjx_text line) {
    int64_t width = bjx_count_cells(line);
    int64_t rows = 0;
    bool has_x = false;
    for (; rows <= width && bjx_next_line(&line); rows++)
        has_x |= bjx_next_cell(&line) && bjx_is_heading(line.cell, EASTING);
    return has_x && rows + 1 == width;
}

bjx_place_signs bjx_signs_of_places(bjx_span bytes) {
    if (bjx_opens_with_numbers(bjx_text_open(bytes)))
        return BJX_NO_PLACES;
    bjx_text line = bjx_open_with_names(bytes);
    for (int k = 0; k < SAMPLED_LINES && bjx_next_line(&line); k++) {
        if (bjx_find_heading(line, LATITUDE) >= 0 && bjx_find_heading(line, LONGITUDE) >= 0)
            return BJX_SURELY_PLACES;
        if (bjx_find_heading(line, EASTING) < 0 || bjx_find_heading(line, NORTHING) < 0)
            continue;
        if (names_row_too(line))
            return BJX_NO_PLACES;
        bool has_names = bjx_find_heading(line, EASTING) == 0;
        for (const char *const *headings = NAME_HEADINGS; *headings; headings++)
            has_names |= bjx_find_heading(line, *headings) >= 0;
        return has_names ? BJX_SURELY_PLACES : BJX_PLACES_OR_COSTS;
    }
    return BJX_NO_PLACES;
}

/* Without a heading for names, they are in the first column unless that holds coordinates. */
static int64_t find_names(const bjx_sheet *sheet, const int64_t *columns) {
    for (const char *const *headings = NAME_HEADINGS; *headings; headings++)
        if (bjx_sheet_column(sheet, *headings) >= 0)
            return bjx_sheet_column(sheet, *headings);
    bool is_empty = sheet->rows == 0 || !*bjx_sheet_cell(sheet, 0, 0);
    return is_empty || columns[0] == 0 || columns[1] == 0 || columns[2] == 0 ? -1 : 0;
}

static bjx_error read_name(const bjx_sheet *sheet, size_t row, int64_t column, bjx_names *names,
                           bjx_fault *fault) {
    const char *name = bjx_sheet_cell(sheet, row, (size_t)column);
    bjx_span span = {name, name + strlen(name)};
    bjx_place place = {sheet->lines[row], column + 1};
    if (!*name)
        return bjx_invalid_text(fault, place, "the name of the place is missing");
    int64_t index = bjx_names_add(names, name, strlen(name));
    if (index < 0)
        return bjx_out_of_memory(fault);
    if ((size_t)index < row)
        return bjx_invalid_text(fault, place,
                                "the place on line %zu is named \"%s\" too; tell the two apart",
                                (size_t)sheet->lines[index], bjx_excerpt_of(span).text);
    return BJX_OK;
}

static bjx_error read_coordinate(const bjx_sheet *sheet, size_t row, int64_t column,
                                 bool is_latitude, double *coordinate, bjx_fault *fault) {
    bjx_total number;
    bjx_place place = {sheet->lines[row], column + 1};
    BJX_TRY(bjx_sheet_number(sheet, row, (size_t)column, &number, fault));
    if (!isfinite(number.value))
        return bjx_invalid_text(fault, place, "the coordinate is missing, or is not finite");
    if (is_latitude && fabs(number.value) > 90)
        return bjx_invalid_text(fault, place, "the latitude is outside -90 to 90");
    *coordinate = number.value;
    return BJX_OK;
}

static bjx_error read_rows(const bjx_sheet *sheet, bjx_tsp_data data, bjx_tsp_file *file,
                           bjx_fault *fault) {
    int64_t columns[] = {bjx_sheet_column(sheet, LATITUDE), bjx_sheet_column(sheet, LONGITUDE), -1};
    int64_t flat[] = {bjx_sheet_column(sheet, EASTING), bjx_sheet_column(sheet, NORTHING),
                      bjx_sheet_column(sheet, HEIGHT)};
    bool has_angles = columns[0] >= 0 && columns[1] >= 0;
    bool has_flat = flat[0] >= 0 && flat[1] >= 0;
    if (!has_angles && !has_flat)
        return bjx_invalid_text(fault, (bjx_place){.line = sheet->heading_line},
                                "the headings must include x and y, or latitude and longitude");
    bool is_globe = data == BJX_DATA_LATLON || (has_angles && data != BJX_DATA_POINTS);
    if (has_flat && !(is_globe && has_angles))
        memcpy(columns, is_globe ? (int64_t[]){flat[1], flat[0], -1} : flat, sizeof columns);
    size_t axes = columns[2] >= 0 ? 3 : 2;
    int64_t name_column = find_names(sheet, columns);
    double *points = malloc((sheet->rows * axes + 1) * sizeof *points);
    file->numbers.matrix = (bjx_matrix){.values = points, .rows = sheet->rows, .cols = axes};
    file->problem.metric = is_globe ? BJX_TSP_GREAT_CIRCLE : BJX_TSP_EUCLIDEAN;
    file->names = name_column >= 0 ? bjx_names_create() : NULL;
    if (!points || (name_column >= 0 && !file->names))
        return bjx_out_of_memory(fault);
    for (size_t row = 0; row < sheet->rows; row++) {
        if (file->names)
            BJX_TRY(read_name(sheet, row, name_column, file->names, fault));
        for (size_t axis = 0; axis < axes; axis++)
            BJX_TRY(read_coordinate(sheet, row, columns[axis], is_globe && axis == 0,
                                    &points[row * axes + axis], fault));
    }
    return BJX_OK;
}

bjx_error bjx_read_places(bjx_span bytes, char decimal, bjx_tsp_data data, bjx_tsp_file *file,
                          bjx_fault *fault) {
    bjx_sheet sheet;
    BJX_TRY(bjx_read_sheet(bytes.begin, (size_t)(bytes.end - bytes.begin), LATITUDE "|" EASTING,
                           decimal, &sheet, fault));
    bjx_error error = read_rows(&sheet, data, file, fault);
    bjx_sheet_free(&sheet);
    return error;
}
