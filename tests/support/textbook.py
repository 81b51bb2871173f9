"""What each verb should say about one group's rows, from statsmodels and NumPy."""

import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy import stats

from support.figures import TEST_COLUMNS


def design(frame, x, categorical=None, intercept=True):
    """The model matrix, with R's treatment contrasts."""
    columns = {"intercept": np.ones(len(frame))} if intercept else {}
    keeps_reference = not intercept
    for name in x:
        if levels := (categorical or {}).get(name):
            for level in levels if keeps_reference else levels[1:]:
                columns[f"{name}={level}"] = frame[name] == level
            keeps_reference = False
        else:
            columns[name] = frame[name]
    return pd.DataFrame(columns, index=frame.index, dtype=float)


class Textbook:
    """Takes `fit`'s arguments. Each method returns the rows of the verb that it is named after."""

    def __init__(
        self,
        frame,
        y,
        x,
        intercept=True,
        weights=None,
        categorical=None,
        std_errors="classical",
        cluster=None,
    ):
        self.intercept = intercept
        self.y = frame[y].astype(float)
        self.x = design(frame, x, categorical, intercept)
        self.w = frame[weights] if weights else pd.Series(1.0, frame.index)
        model = sm.WLS(self.y, self.x, self.w, hasconst=intercept)
        if cluster:
            groups = pd.factorize(frame[cluster])[0]
            self.result = model.fit(cov_type="cluster", cov_kwds={"groups": groups}, use_t=True)
            self.df = groups.max()
        else:
            kind = "nonrobust" if std_errors == "classical" else std_errors.upper()
            self.result = model.fit(cov_type=kind, use_t=True)
            self.df = self.result.df_resid

    def fit(self):
        result = self.result
        slopes = np.eye(self.x.shape[1])[int(self.intercept) :]
        wald = result.f_test(slopes)
        slope = correlation = None
        if len(slopes) == 1:
            (xx, xy), (_, yy) = np.cov(self.x.iloc[:, -1], self.y, aweights=self.w)
            slope, correlation = result.params.iloc[-1], xy / np.sqrt(xx * yy)
        return {
            "fit_status": "ok",
            "n_obs": result.nobs,
            "df_residual": result.df_resid,
            "intercept": result.params.get("intercept"),
            "slope": slope,
            "correlation": correlation,
            "r_squared": result.rsquared,
            "adj_r_squared": result.rsquared_adj,
            "sigma": np.sqrt(result.scale),
            "f_statistic": float(wald.fvalue),
            "p_value": float(wald.pvalue),
            "log_likelihood": result.llf,
            "aic": result.aic + 2,  # R counts sigma as a parameter, and statsmodels does not.
            "bic": result.bic + np.log(result.nobs),
            "dropped_terms": None,
        }

    def coefficients(self, level=0.95):
        result = self.result
        interval = result.conf_int(1 - level)
        return records(
            term=self.x.columns,
            estimate=result.params,
            std_error=result.bse,
            statistic=result.tvalues,
            p_value=result.pvalues,
            conf_low=interval[0],
            conf_high=interval[1],
        )

    def contrast(self, multipliers, level=0.95):
        test = self.result.t_test([multipliers.get(term, 0) for term in self.x])
        figures = (test.effect, test.sd, test.tvalue, test.pvalue, *test.conf_int(1 - level).T)
        return dict(zip(TEST_COLUMNS, (np.asarray(f).item() for f in figures), strict=True))

    def anova(self, predictor):
        own = [term.partition("=")[0] == predictor for term in self.x]
        test = self.result.f_test(np.eye(len(own))[own])
        covariance = np.atleast_2d(np.cov(self.x.iloc[:, 1:].T, aweights=self.w))
        inflations = covariance.diagonal() * np.linalg.inv(covariance).diagonal()
        return {
            "df": sum(own),
            "df_test": self.df,
            "f_statistic": float(test.fvalue),
            "p_value": float(test.pvalue),
            "vif": max(inflations[own[1:]]),
        }

    def compare(self, by, compared, reference, level=0.95):
        means = self.x.apply(np.average, weights=self.w)
        is_level = means.index.str.startswith(f"{by}=")
        new, old = (
            means.mask(is_level, 1.0 * (means.index == f"{by}={v}")) for v in (compared, reference)
        )
        mean, base = new @ self.result.params, old @ self.result.params
        lift = mean / base - 1
        slope = self.contrast(new / base - old * mean / base**2, level)
        width = slope["conf_high"] - slope["estimate"]
        lifts = {"lift": lift, "lift_low": lift - width, "lift_high": lift + width}
        return self.contrast(new - old, level) | {"mean": mean, "reference_mean": base} | lifts

    def diagnose(self):
        """For an unweighted fit, with the rows in their given order."""
        errors, rows = self.result.resid, pd.DataFrame(self.residuals())
        _, jarque_bera_p, skewness, kurtosis = sm.stats.jarque_bera(errors)
        return {
            "n_obs": len(errors),
            "breusch_pagan_p": sm.stats.het_breuschpagan(errors, self.x)[1],
            "skewness": skewness,
            "kurtosis": kurtosis,
            "jarque_bera_p": jarque_bera_p,
            "durbin_watson": sm.stats.durbin_watson(errors),
            "max_cooks_distance": rows.cooks_distance.max(),
            "loo_rmse": np.sqrt(np.mean((rows.residual / (1 - rows.leverage)) ** 2)),
        }

    def predict(self, level=0.95):
        predicted = self.result.fittedvalues
        variance = (self.x @ self.result.cov_params() * self.x).sum(axis=1)
        t = stats.t.ppf((1 + level) / 2, self.df)
        conf, pred = t * np.sqrt(variance), t * np.sqrt(variance + self.result.scale / self.w)
        return records(
            predicted=predicted,
            conf_low=predicted - conf,
            conf_high=predicted + conf,
            pred_low=predicted - pred,
            pred_high=predicted + pred,
        )

    def residuals(self):
        model, predicted = self.result.model, self.result.fittedvalues
        influence = sm.OLS(model.wendog, model.wexog).fit().get_influence()
        return records(
            predicted=predicted,
            residual=self.result.resid,
            percent_of_predicted=(100 * self.y / predicted)
            .astype(object)
            .where(predicted > 0, None),
            leverage=influence.hat_matrix_diag,
            std_residual=influence.resid_studentized_internal,
            cooks_distance=influence.cooks_distance[0],
        )

    def evaluate(self, level=0.95):
        error = self.result.resid
        bands = pd.DataFrame(self.predict(level), index=self.y.index)
        about = self.y.mean() if self.intercept else 0
        return {
            "n_obs": len(error),
            "mean_abs_error": error.abs().mean(),
            "rmse": np.sqrt((error**2).mean()),
            "mean_error": round(error.mean(), 12),  # Unweighted residuals sum to exactly zero.
            "r_squared": 1 - (error**2).sum() / ((self.y - about) ** 2).sum(),
            "interval_coverage": self.y.between(bands.pred_low, bands.pred_high).mean(),
        }


def records(**columns):
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
