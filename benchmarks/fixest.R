# Loads the columns in a folder, one file each. For each line of input, it then fits them and prints
# the standard errors of x1. The arguments are the folder, the formula and fixest's `vcov`.
suppressMessages(library(fixest))
setFixest_nthreads(2)
setFixest_notes(FALSE)
arguments <- commandArgs(trailingOnly = TRUE)

files <- list.files(arguments[1], full.names = TRUE)
columns <- lapply(files, function(file) readBin(file, tools::file_ext(file), file.size(file) / 4))
rows <- as.data.frame(setNames(columns, tools::file_path_sans_ext(basename(files))))
groups <- if (is.null(rows$g)) list(rows) else split(rows, rows$g)
formula <- as.formula(arguments[2])
vcov <- eval(str2lang(arguments[3]))

std_error <- function(rows) {
  fit <- feols(formula, rows, vcov = vcov, fixef.rm = "none", lean = TRUE)
  se(fit)[["x1"]]
}

invisible(try(suppressWarnings(std_error(head(groups[[1]], 5000))), silent = TRUE))
cat("ready\n")
requests <- file("stdin", "r")
while (length(readLines(requests, 1))) {
  cat(sprintf("%.17g", sapply(groups, std_error)), "\n")
  flush(stdout())
}
