// Tours the corners of a rectangle, from C++.
#include <bijex/tsp.h>

#include <iostream>
#include <vector>

int main() {
    const std::vector<double> corners = {0, 0, 3, 4, 3, 0, 0, 4};
    std::vector<int64_t> tour(corners.size() / 2);

    bjx_tsp_problem problem{};
    problem.metric = BJX_TSP_EUCLIDEAN;
    problem.data.values = corners.data();
    problem.data.rows = tour.size();
    problem.data.cols = 2;
    bjx_tsp_result answer{};
    answer.tour = tour.data();

    if (bjx_tsp(&problem, nullptr, nullptr, &answer) != BJX_OK) {
        std::cerr << answer.fault.message << '\n';
        return 1;
    }
    std::cout << answer.total.value << " long, " << bjx_status_name(answer.status) << '\n';
}
