# Records R's figures for the designs beside it: Rscript tests/reference/record.R
# On Debian it needs r-cran-lmertest, r-cran-emmeans, r-cran-factominer, r-cran-survey and r-cran-multcomp.
suppressPackageStartupMessages({
  library(lmerTest); library(emmeans); library(FactoMineR); library(survey); library(multcomp); library(survival)
})
options(contrasts = c("contr.sum", "contr.poly"))
emm_options(msg.nesting = FALSE, msg.interaction = FALSE)
here <- dirname(sub("--file=", "", grep("--file=", commandArgs(), value = TRUE)))
rows <- list()
keep <- function(method, values, terms = names(values)) {
  rows[[length(rows) + 1]] <<- data.frame(design, method, term = terms, value = signif(as.numeric(values), 10))
}
pair_names <- function(products) apply(combn(products, 2), 2, paste, collapse = "-")
mixed <- function(...) suppressWarnings(suppressMessages(lmer(...)))

consumer_test <- function(d) {
  products <- levels(d$product)
  within <- anyDuplicated(d$consumer) > 0
  complete <- all(table(d$consumer, d$product) == 1)
  repeated <- nlevels(d$session) > 1
  model <- if (repeated) liking ~ interaction(consumer, session) + product else
    if (within) liking ~ consumer + product else liking ~ product
  survey <- svydesign(~consumer, weights = ~weight, data = transform(d, top = as.numeric(liking >= 8)))
  for (product in products) {
    own <- svymean(~liking + top, survey[d$product == product, ])
    keep("plain mean", coef(own)[1], product)
    keep("top two boxes", 100 * coef(own)[2], product)
    keep(if (complete) "error of a mean" else "error of a mean, not all tasted", SE(own)[1], product)
  }
  if (any(d$weight != 1)) weighted_test(d, survey, model, complete) else if (repeated) {
    fit <- mixed(liking ~ product + (1 | consumer) + (1 | consumer:product) + (1 | consumer:session), d)
    keep("F with replicates", anova(fit)["product", "F value"], "product")
  } else plain_test(d, model, within, complete)
}

plain_test <- function(d, model, within, complete) {
  fit <- lm(model, d)
  products <- levels(d$product)
  keep("F", drop1(fit, test = "F")["product", "F value"], "product")
  means <- emmeans(fit, "product")
  keep("adjusted mean", summary(means)$emmean, products)
  gaps <- summary(pairs(means, adjust = "tukey"))
  keep("difference", gaps$estimate, pair_names(products))
  keep("error of a difference", gaps$SE, pair_names(products))
  keep("Tukey", gaps$p.value < 0.05, pair_names(products))
  set.seed(1)
  keep("Tukey, multcomp", summary(glht(fit, mcp(product = "Tukey")))$test$pvalues < 0.05, pair_names(products))
  keep("LSD", summary(pairs(means, adjust = "none"))$p.value < 0.05, pair_names(products))
  crossed <- anova(lm(update(model, . ~ . + region * product), d))
  keep("subgroup F", crossed[grep(":", rownames(crossed)), "F value"], "region")
  if (within) {
    random <- mixed(liking ~ product + (1 | consumer), d)
    keep("F, consumers random", anova(random)["product", "F value"], "product")
    keep("difference, consumers random", summary(pairs(emmeans(random, "product", lmer.df = "asymptotic")))$estimate, pair_names(products))
  }
  terms <- c("fresh", "dry", "nutty", "salty")
  if (complete) {
    keep("Friedman", friedman.test(d$liking, d$product, d$consumer)$statistic, "product")
    keep("Cochran", sapply(terms, function(term) friedman.test(d[[term]], d$product, d$consumer)$statistic), terms)
    keep("correspondence", CA(rowsum(d[terms], d$product), graph = FALSE)$eig[1:2, 2], 1:2)
    two <- d[d$product %in% c("A", "B"), ]
    gap <- two$liking[two$product == "A"] - two$liking[two$product == "B"]
    keep("paired preference", binom.test(sum(gap > 0), sum(gap != 0))$p.value, "A-B")
  }
}

weighted_test <- function(d, survey, model, complete) {
  products <- levels(d$product)
  fit <- svyglm(model, survey)
  effects <- grep("^product", names(coef(fit)))
  contrast <- t(combn(length(products), 2, function(pair) contr.sum(length(products))[pair[1], ] - contr.sum(length(products))[pair[2], ]))
  keep("weighted difference", contrast %*% coef(fit)[effects], pair_names(products))
  errors <- sqrt(diag(contrast %*% vcov(fit)[effects, effects] %*% t(contrast)))
  keep(if (complete) "weighted error" else "weighted error, not all tasted", errors, pair_names(products))
  keep("weighted F, Wald", regTermTest(fit, ~product, df = degf(survey))$Ftest, "product")
  working <- regTermTest(fit, ~product, df = degf(survey), method = "WorkingWald")
  keep("weighted F", working$chisq / sum(working$lambda), "product")
  for (term in c("fresh", "dry")) {
    keep("weighted CATA share", 100 * svyby(reformulate(term), ~product, survey, svymean)[[term]], paste(term, products))
  }
}

trained_panel <- function(d) {
  attributes <- c("sweet", "sour", "firm", "bitter")
  products <- levels(d$product)
  cells <- table(d$expert, d$product)
  sessions <- if (is.null(d$session)) "" else "session +"
  means <- sapply(attributes, function(name) {
    terms <- if (min(cells) > 0 && sessions == "") "expert * product" else paste(sessions, "expert + product")
    fit <- lm(as.formula(paste(name, "~", terms)), d)
    # Type III sums of squares, with products tested against the interaction where there is one.
    product <- drop1(fit, . ~ ., test = "F")["product", ]
    full <- anova(lm(as.formula(paste(name, "~", sessions, "expert * product")), d))
    keep("profile F", product$`Sum of Sq` / product$Df / full["expert:product", "Mean Sq"], name)
    random <- if (max(cells) > 1) "(1 | expert) + (1 | expert:product)" else "(1 | expert)"
    mixed_fit <- mixed(as.formula(paste(name, "~", sessions, "product +", random)), d)
    if (!isSingular(mixed_fit)) {
      keep(if (all(cells == cells[1])) "profile F, mixed" else "profile F, mixed, unbalanced", anova(mixed_fit)["product", "F value"], name)
    }
    own <- summary(emmeans(fit, "product"))$emmean
    keep("profile difference", own[-1] - own[1], paste(name, products[-1]))
    keep("profile mean", own, paste(name, products))
    own
  })
  keep("PCA", PCA(means, graph = FALSE)$eig[1:2, 2], 1:2)
}

shelf_life <- function(d) {
  people <- do.call(rbind, lapply(split(d, d$Consumer, drop = TRUE), function(own) data.frame(
    after = max(own$Day[own$Accept == "Yes"]), by = min(own$Day[own$Accept == "No"], Inf),
    weight = if (is.null(own$Survey.weight)) 1 else own$Survey.weight[1]
  )))
  ages <- with(people, Surv(ifelse(after == 0, NA, after), ifelse(is.finite(by), by, NA), type = "interval2"))
  quantiles <- function(weight) {
    predict(survreg(ages ~ 1, weights = weight), data.frame(x = 1), type = "uquantile", p = c(0.25, 0.5), se.fit = TRUE)
  }
  own <- quantiles(people$weight)
  if (!is.null(d$Survey.weight)) { # the infinitesimal jackknife
    pulls <- sapply(seq_along(people$weight), function(i) quantiles(people$weight * (1 + 1e-5 * (seq_along(people$weight) == i)))$fit - own$fit)
    own$se.fit <- sqrt(rowSums((pulls / 1e-5)^2))
  }
  keep("shelf life", exp(own$fit), c(25, 50))
  keep("shelf life, low", exp(own$fit - qnorm(0.975) * own$se.fit), c(25, 50))
  keep("shelf life, high", exp(own$fit + qnorm(0.975) * own$se.fit), c(25, 50))
  keep("change with age", 48 * coef(lm(Rancid ~ Consumer + Day, d, weights = d$Survey.weight))["Day"], "Rancid")
}

control <- function(d) {
  d$Product <- relevel(d$Product, "Control")
  set.seed(1)
  test <- glht(lm(Difference ~ Consumer + Product, d), mcp(Product = "Dunnett"), alternative = "greater")
  keep("difference from control", coef(test), levels(d$Product)[-1])
  keep("Dunnett's bound", confint(test)$confint[, "lwr"], levels(d$Product)[-1])
}

terms <- c("sweet", "sour", "bitter", "creamy", "smoky")

rata <- function(d) {
  d[is.na(d)] <- 0
  keep("RATA F", sapply(terms, function(term) anova(lm(d[[term]] ~ Consumer + Product, d))["Product", "F value"]), terms)
  keep("RATA map", PCA(rowsum(d[terms], d$Product), graph = FALSE)$eig[1:2, 2], 1:2)
}

comments <- function(d) {
  said <- strsplit(as.character(d$Comment), ", ")
  users <- table(unlist(lapply(split(said, d$Consumer), function(own) unique(unlist(own)))))
  used <- sapply(names(users)[users >= 3], function(term) 1 * sapply(said, function(own) term %in% own))
  keep("map of comments", CA(rowsum(used, d$Product), graph = FALSE)$eig[1:2, 2], 1:2)
  keep("lift of a term", sapply(terms, function(term) coef(lm(d$Liking ~ used[, term] + d$Consumer))[2]), terms)
}

arranged <- function(name, fit) {
  keep(paste(name, "eigenvalue"), fit$eig[1:2, 1], 1:2)
  keep(paste(name, "share"), fit$eig[1:2, 2], 1:2)
  keep(paste(name, "place"), abs(fit$ind$coord[, 1]), rownames(fit$ind$coord))
}
across <- function(d, columns) {
  sheets <- lapply(split(d, d$Consumer), function(own) own[order(own$Product), columns, drop = FALSE])
  data.frame(sheets, row.names = levels(d$Product))
}
sorting <- function(d) arranged("MCA", MCA(across(transform(d, Group = factor(Group)), "Group"), graph = FALSE))
napping <- function(d) {
  people <- nlevels(d$Consumer)
  arranged("MFA", MFA(across(d, c("X", "Y")), rep(2, people), rep("c", people), graph = FALSE))
}

tds <- tcata <- function(d) {
  shares <- aggregate(X5.s ~ Product + Attribute, d, mean)
  keep("share at a time", 100 * shares$X5.s, paste(shares$Product, shares$Attribute))
}

time_intensity <- function(d) {
  d <- d[d$Attribute == "sweet", ]
  curves <- as.matrix(d[grep("^X", names(d))])
  d$peak <- apply(curves, 1, max)
  d$time <- apply(curves, 1, which.max) - 1
  d$area <- rowSums(curves[, -1] + curves[, -ncol(curves)]) / 2
  for (name in c("peak", "time", "area")) {
    keep("curve's feature", tapply(d[[name]], d$Product, mean), paste(name, levels(d$Product)))
    keep("F of a curve's feature", anova(lm(d[[name]] ~ Consumer + Product, d))["Product", "F value"], name)
  }
}

for (path in list.files(file.path(here, "designs"), full.names = TRUE)) {
  design <- sub(".csv", "", basename(path), fixed = TRUE)
  d <- read.csv(path, stringsAsFactors = TRUE)
  if (!is.null(d$Consumer)) {
    get(sub("_weighted", "", design))(d)
    next
  }
  if (!is.null(d$session)) d$session <- factor(d$session)
  if (is.null(d$expert)) consumer_test(d) else suppressWarnings(trained_panel(d))
}
write.csv(do.call(rbind, rows), file.path(here, "record.csv"), row.names = FALSE)
cat(R.version.string, sapply(c("lmerTest", "emmeans", "FactoMineR", "survey", "multcomp", "survival"), function(p) paste(p, packageVersion(p))), sep = "\n")
