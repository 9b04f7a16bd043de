#include "support/files.h"

#include "base/status.h"
#include "bijex/graph_files.h"
#include "bijex/sheet.h"
#include "bijex/tsp_files.h"
#include "failing.h"

static bjx_error read_matrix(const void *sample) {
    const sample_file *given = sample;
    bjx_matrix_file file;
    bjx_fault fault;
    BJX_TRY(bjx_read_matrix(given->bytes, given->size, NULL, &file, &fault));
    bjx_matrix_file_free(&file);
    return BJX_OK;
}

TEST(matrices) {
    for (size_t k = 0; k < SAMPLE_FILE_COUNT; k++) {
        sample_file sample = sample_file_at(k);
        survive(read_matrix, &sample);
    }
    survive(read_matrix, &SAMPLE_FILE("2\n\n0 3\n3 0\n\n0 2\n2 0\n", 0));
}

static bjx_error read_sheet(const void *text) {
    bjx_sheet sheet;
    bjx_fault fault;
    BJX_TRY(bjx_read_sheet(text, strlen(text), "task", 0, &sheet, &fault));
    bjx_sheet_free(&sheet);
    return BJX_OK;
}

TEST(sheets) {
    survive(read_sheet, "Tonight\ntask;demand\nComet;1,5\n\"No\"\"va\";\n");
}

static bjx_error read_cities(const void *text) {
    bjx_tsp_file file;
    bjx_fault fault;
    BJX_TRY(bjx_read_tsp(text, strlen(text), NULL, BJX_DATA_AUTO, &file, &fault));
    bjx_tsp_file_free(&file);
    return BJX_OK;
}

TEST(cities) {
    survive(read_cities, "TYPE: TSP\nDIMENSION: 3\nEDGE_WEIGHT_TYPE: GEO\nNODE_COORD_SECTION\n"
                         "1 0 0\n2 3 4\n3 3 0\nFIXED_EDGES_SECTION\n1 3\n-1\n");
    survive(read_cities, "TYPE: TSP\nDIMENSION: 2\nEDGE_WEIGHT_TYPE: EXPLICIT\n"
                         "EDGE_WEIGHT_FORMAT: UPPER_ROW\nEDGE_WEIGHT_SECTION\n7\n"
                         "DISPLAY_DATA_SECTION\n1 0 0\n2 1 0\n");
    survive(read_cities, "name,lat,lon\nOslo,59.9,10.7\nRome,41.9,12.5\n");
    survive(read_cities, "from,to,km\nOslo,Rome,2000\nRome,Bern,690\nOslo,Bern,1457\n");
    survive(read_cities, "km,A,B,C,D\nD,1,2,3,\nC,4,5,,\nB,6,,,\nA,,,,\n");
}

static bjx_error copy_tour(const void *text) {
    int64_t *tour = NULL;
    size_t count = 0;
    bjx_fault fault;
    BJX_TRY(bjx_read_tour(text, strlen(text), &tour, &count, &fault));
    bjx_error error = discard(bjx_write_tour(tour, count));
    free(tour);
    return error;
}

static bjx_error read_solution(const void *text) {
    bjx_qaplib_solution solution;
    bjx_fault fault;
    BJX_TRY(bjx_read_qaplib_solution(text, strlen(text), 3, &solution, &fault));
    free(solution.permutation);
    return BJX_OK;
}

TEST(answers) {
    survive(copy_tour, "TYPE: TOUR\nTOUR_SECTION\n1\n3\n2\n-1\n");
    survive(read_solution, "3 790\n3 1 2\n");
}

static bjx_error read_graph_and_pairs(const void *text) {
    bjx_graph_file file;
    bjx_fault fault;
    BJX_TRY(bjx_read_graph(text, strlen(text), NULL, false, &file, &fault));
    static const char pairs[] = "a,b\n0,1\n";
    size_t skipped = 0;
    bjx_error error =
        bjx_read_node_pairs(pairs, strlen(pairs), &file, &file, (int64_t[4]){0}, &skipped, &fault);
    bjx_graph_file_free(&file);
    return error;
}

TEST(graphs) {
    survive(read_graph_and_pairs, "source,target,weight\nAda,Bo,2\nBo,Cy,0.5\n");
    survive(read_graph_and_pairs, "0 1\n1 2\n2 3\n");
    survive(read_graph_and_pairs,
            "%%MatrixMarket matrix coordinate pattern symmetric\n3 3 1\n2 1\n");
}

int test_files(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matrices), cmocka_unit_test(sheets), cmocka_unit_test(cities),
        cmocka_unit_test(answers),  cmocka_unit_test(graphs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
