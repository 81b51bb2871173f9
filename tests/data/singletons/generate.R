# Writes jobs.csv, which is made up, and fixest.csv: the errors that fixest 0.14 gives on its defaults.
# Run it in this folder. It needs fixest.
library(fixest)

set.seed(2)
jobs <- data.frame(worker = rep(1:30, sample(1:5, 30, replace = TRUE)))
jobs$firm <- sample(8, nrow(jobs), replace = TRUE)
jobs$town <- jobs$worker %% 6
# A chain, in which each row becomes a singleton once the next is left out. It takes worker 3 to a second town.
chain <- data.frame(worker = c(3, 31, 31, 32, 32), firm = c(9, 9, 10, 10, 11), town = c(6, 6, 7, 7, 7))
jobs <- rbind(jobs, data.frame(worker = 3, firm = 1:2, town = 3), chain)
n <- nrow(jobs)
jobs <- within(jobs, {
  year <- c(sample(8, n - 5, replace = TRUE), rep(8, 5))
  hours <- round(runif(n, 0.5, 3), 2)
  tenure <- round(rnorm(n, worker / 10), 2)
  y <- round(tenure + rnorm(32)[worker] + rnorm(11)[firm] + rnorm(n, 0, hours), 2)
})
write.csv(jobs, "jobs.csv", row.names = FALSE, quote = FALSE)

case <- function(name, absorb, vcov, weights = rep(1, n)) {
  formula <- as.formula(paste("y ~ tenure |", absorb))
  model <- feols(formula, jobs, vcov = vcov, weights = weights, fixef.tol = 1e-11, notes = FALSE)
  stopifnot(nobs(model) < n)
  figures <- coeftable(model)["tenure", ]
  data.frame(name, estimate = figures[[1]], std_error = figures[[2]], p_value = figures[[4]])
}

both <- "worker + firm"
write.csv(rbind(
  case("one_hc1", "worker", "hetero"),
  case("one_own_clusters", "worker", ~worker),
  case("one_crossed_clusters", "worker", ~firm, jobs$hours),
  case("two_hc1", both, "hetero", jobs$hours),
  case("two_own_clusters", both, ~worker),
  case("two_nested_without_singletons", both, ~town),
  case("two_crossed_clusters", both, ~year),
  case("two_two_way_clusters", both, ~ worker + firm),
  case("two_hac", both, DK(2) ~ year)
), "fixest.csv", row.names = FALSE, quote = FALSE)
