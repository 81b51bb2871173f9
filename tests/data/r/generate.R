# Writes sales.csv, which is made up, and expected.json: what R makes of it.
# Run it in this folder. It needs fixest, sandwich, lmtest and jsonlite.
library(fixest)
library(sandwich)

set.seed(1)
sales <- expand.grid(store = 1:12, week = 1:10)
sales <- sales[sort(sample(nrow(sales), 96)), ]
n <- nrow(sales)
sales <- within(sales, {
  visit <- seq_len(n)
  chain <- (store - 1) %/% 2
  island_week <- week + 10 * (store > 6)
  arm <- sample(c("A", "B", "C"), n, replace = TRUE)
  hours <- round(runif(n, 0.5, 3), 2)
  copies <- sample(1:4, n, replace = TRUE)
  price <- round(rnorm(n, 5 + store / 6), 2)
  ads <- round(rexp(n) + week / 5 + price / 4, 2)
  y <- round(30 - 2 * price + ads + (arm == "C") + rnorm(12)[store] + rnorm(10)[week] +
    rnorm(n, 0, 0.5 + ads / 3), 2)
})
write.csv(sales, "sales.csv", row.names = FALSE, quote = FALSE)
sales <- read.csv("sales.csv")

# `lm` with a dummy for every absorbed level, on rows repeated by their frequency.
estimate <- function(fit) {
  rows <- sales[rep(seq_len(n), if (is.null(fit$frequency)) rep(1, n) else sales$copies), ]
  rows$w <- if (is.null(fit$weights)) 1 else rows[[fit$weights]]
  formula <- reformulate(c(fit$x, sprintf("factor(%s)", fit$absorb)), "y",
    intercept = !isFALSE(fit$intercept))
  model <- lm(formula, rows, weights = w)
  b <- coef(model)[!startsWith(names(coef(model)), "factor")]
  if (length(fit$absorb)) b <- b[-1]

  parts <- c(paste(fit$x, collapse = "+"), if (length(fit$absorb)) paste(fit$absorb, collapse = "+"))
  within <- feols(as.formula(paste("y ~", paste(parts, collapse = "|"))), rows,
    weights = ~w, fixef.rm = "none", fixef.tol = 1e-11)
  df <- model$df.residual
  if (length(fit$cluster)) {
    v <- vcov(within, cluster = fit$cluster, vcov_fix = FALSE)
    df <- min(sapply(rows[fit$cluster], function(values) length(unique(values)))) - 1
  } else if (length(fit$lags)) {
    v <- vcov(within, vcov = vcov_DK(time = fit$order_by, lag = fit$lags, vcov_fix = FALSE))
    df <- min(df, length(unique(rows[[fit$order_by]])) - 1)
  } else {
    v <- if (length(fit$std_errors)) vcovHC(model, toupper(fit$std_errors)) else vcov(model)
  }
  v <- v[names(b), names(b), drop = FALSE]
  names(b) <- sub("(Intercept)", "intercept", sub("^arm", "arm=", names(b)), fixed = TRUE)
  dimnames(v) <- list(names(b), names(b))
  list(fit = fit, rows = rows, model = model, within = within, b = b, v = v, df = df)
}

object <- function(...) if (...length()) list(...) else setNames(list(), character())
row <- function(values, ...) list(where = object(...), values = values)
step <- function(verb, rows, ...) list(verb = verb, arguments = object(...), rows = unname(rows))
multipliers <- function(e, given) replace(0 * e$b, names(given), unlist(given))

t_test <- function(e, a) {
  estimate <- sum(a * e$b)
  se <- sqrt(drop(a %*% e$v %*% a))
  width <- qt(0.975, e$df) * se
  list(estimate = estimate, std_error = se, statistic = estimate / se,
    p_value = 2 * pt(-abs(estimate / se), e$df), conf_low = estimate - width,
    conf_high = estimate + width)
}

f_test <- function(e, terms) {
  f <- drop(e$b[terms] %*% solve(e$v[terms, terms], e$b[terms])) / length(terms)
  list(f_statistic = f, p_value = pf(f, length(terms), e$df, lower.tail = FALSE))
}

fit_step <- function(e) {
  m <- e$model
  s <- summary(m)
  step("fit", list(row(c(
    list(n_obs = nobs(m), df_residual = m$df.residual, sigma = s$sigma, r_squared = s$r.squared,
      adj_r_squared = s$adj.r.squared, log_likelihood = c(logLik(m)), aic = AIC(m), bic = BIC(m)),
    if (min(eigen(e$v)$values) > 0) f_test(e, setdiff(names(e$b), "intercept")),
    if (length(e$fit$absorb)) list(within_r_squared = unname(r2(e$within, "wr2")))
  ))))
}

coefficients_step <- function(e) {
  step("coefficients", lapply(names(e$b), function(term) {
    row(t_test(e, names(e$b) == term), term = term)
  }))
}

scoring_steps <- function(e) {
  m <- e$model
  first <- 1:3
  conf <- predict(m, interval = "confidence")
  pred <- suppressWarnings(predict(m, interval = "prediction", weights = e$rows$w))
  has_leverage <- length(e$fit$absorb) < 2
  list(
    step("predict", lapply(first, function(i) row(c(list(predicted = conf[i, 1]), if (has_leverage) list(
      conf_low = conf[i, 2], conf_high = conf[i, 3], pred_low = pred[i, 2], pred_high = pred[i, 3]
    )), row = i - 1))),
    step("residuals", lapply(first, function(i) row(c(list(residual = resid(m)[i]), if (has_leverage) list(
      leverage = hatvalues(m)[i], std_residual = rstandard(m)[i], cooks_distance = cooks.distance(m)[i]
    )), row = i - 1))),
    step("evaluate", list(row(list(mean_abs_error = mean(abs(resid(m))), rmse = sqrt(mean(resid(m)^2))))))
  )
}

anova_step <- function(e) {
  x <- model.matrix(e$model)[, -1]
  vif <- diag(solve(cov.wt(x, e$rows$w, cor = TRUE)$cor))
  step("anova", lapply(e$fit$x, function(name) {
    terms <- names(e$b)[startsWith(names(e$b), name)]
    figures <- list(df = length(terms), df_test = e$df, vif = max(vif[startsWith(colnames(x), name)]))
    row(c(figures, f_test(e, terms)), predictor = name)
  }))
}

compare_step <- function(e) {
  means <- apply(model.matrix(e$model), 2, weighted.mean, e$rows$w)
  at <- function(level) ifelse(startsWith(names(e$b), "arm="), names(e$b) == paste0("arm=", level), means)
  rows <- apply(combn(c("A", "B", "C"), 2), 2, function(pair) {
    base <- sum(at(pair[1]) * e$b)
    mean <- sum(at(pair[2]) * e$b)
    lift <- mean / base - 1
    width <- qt(0.975, e$df) * t_test(e, at(pair[2]) / base - at(pair[1]) * mean / base^2)$std_error
    figures <- list(mean = mean, reference_mean = base, lift = lift, lift_low = lift - width,
      lift_high = lift + width)
    row(c(figures, t_test(e, at(pair[2]) - at(pair[1]))), compared_level = pair[2], reference_level = pair[1])
  })
  adjusted <- p.adjust(sapply(rows, function(r) r$values$p_value), "holm")
  for (i in seq_along(rows)) rows[[i]]$values$p_adjusted <- adjusted[i]
  step("compare", rows, by = "arm", pairs = "all")
}

question_steps <- function(e) {
  gap <- list("arm=C" = 1, "arm=B" = -1, price = 0.5)
  contrast <- row(t_test(e, multipliers(e, gap)), contrast = "gap")
  list(step("contrast", list(contrast), contrasts = list(gap = gap)), anova_step(e), compare_step(e))
}

diagnose_steps <- function(e) {
  m <- e$model
  moment <- function(k) mean(resid(m)^k) / mean(resid(m)^2)^(k / 2)
  jarque_bera <- nobs(m) / 6 * (moment(3)^2 + (moment(4) - 3)^2 / 4)
  list(step("diagnose", order_by = "visit", list(row(list(
    n_obs = nobs(m), breusch_pagan_p = lmtest::bptest(formula(m), data = e$rows)$p.value,
    skewness = moment(3), kurtosis = moment(4),
    jarque_bera_p = pchisq(jarque_bera, 2, lower.tail = FALSE),
    durbin_watson = sum(diff(resid(m))^2) / sum(resid(m)^2),
    max_cooks_distance = max(cooks.distance(m)), loo_rmse = sqrt(mean(rstandard(m, type = "predictive")^2))
  )))))
}

case <- function(name, ..., more = list()) {
  fit <- list(y = "y", x = c("price", "ads", "arm"), categorical = list(arm = c("A", "B", "C")), ...)
  e <- estimate(fit)
  steps <- c(list(fit_step(e), coefficients_step(e)), do.call(c, lapply(more, function(f) f(e))))
  list(name = name, data = "sales.csv", fit = fit, steps = steps)
}

both <- c("store", "week")
cases <- list(
  case("plain", more = c(scoring_steps, question_steps, diagnose_steps)),
  case("origin", intercept = FALSE, more = c(scoring_steps)),
  case("weighted", weights = "hours", more = c(scoring_steps, question_steps)),
  case("hc0", std_errors = "hc0"),
  case("hc1", std_errors = "hc1", weights = "hours"),
  case("hc2", std_errors = "hc2"),
  case("hc3", std_errors = "hc3", weights = "hours", more = c(question_steps)),
  case("clusters", cluster = "store", more = c(question_steps)),
  case("two_clusters", cluster = both),
  case("hac_of_rows", std_errors = "hac", order_by = "visit", lags = 5, more = c(question_steps)),
  case("hac_of_weeks", std_errors = "hac", order_by = "week", lags = 2, weights = "hours"),
  case("copies", frequency = "copies", weights = "hours", more = c(question_steps)),
  case("copies_hc3", frequency = "copies", std_errors = "hc3"),
  case("copies_clusters", frequency = "copies", cluster = "store"),
  case("stores", absorb = "store", weights = "hours", more = c(scoring_steps)),
  case("stores_hc3", absorb = "store", std_errors = "hc3"),
  case("stores_in_chains", absorb = "store", cluster = "chain"),
  case("stores_across_weeks", absorb = "store", cluster = "week"),
  case("stores_hac", absorb = "store", std_errors = "hac", order_by = "week", lags = 2),
  case("stores_and_weeks", absorb = both, weights = "hours", more = c(scoring_steps)),
  case("stores_and_weeks_hc1", absorb = both, std_errors = "hc1"),
  case("stores_and_weeks_clusters", absorb = both, cluster = "store"),
  case("stores_and_weeks_two_clusters", absorb = both, cluster = both),
  case("islands", absorb = c("store", "island_week"), more = c(scoring_steps))
)
lines <- sapply(cases, jsonlite::toJSON, auto_unbox = TRUE, digits = I(15))
writeLines(c("[", paste(lines, collapse = ",\n"), "]"), "expected.json")
