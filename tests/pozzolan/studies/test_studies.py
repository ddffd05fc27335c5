"""Each study against the published 13-mix study, and against made-up data whose answer is known."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013
from scipy.integrate import quad
from scipy.optimize import curve_fit
from scipy.special import erfc
from scipy.stats import norm

from pozzolan.concrete.materials import CATALOGUE
from pozzolan.errors import Refusal
from pozzolan.examples import QUATERNARY_CSV
from pozzolan.studies.catalogue import STUDIES

FC = "compressive_strength_mpa"
STUDY = pd.read_csv(QUATERNARY_CSV)
YEAR_S = 365 * 86_400


def run(kind, table=STUDY, materials=(), **parameters):
    return STUDIES[kind].run(table, materials, **parameters)


def made_up(**columns):
    table = pd.DataFrame(columns)
    return pd.DataFrame({"mix": [f"M{number}" for number in table.index], "age_days": 28.0} | dict(table.items()))


@pytest.mark.parametrize(
    ("mix", "fu_mpa", "k_days", "r2"),
    [("BM-0", 37.0, 5.76, 0.994), ("BM-1-N3", 54.1, 7.61, 0.966), ("BM-2-N0", 34.4, 6.92, 0.995)],
)
def test_hyperbolas_match_the_published_ones(mix, fu_mpa, k_days, r2):
    fit = run("kinetics").table.set_index("mix").loc[mix]
    assert (round(fit["fu_mpa"], 1), round(fit["k_days"], 2), round(fit["r2"], 3)) == (fu_mpa, k_days, r2)
    assert fit["best_law"] == "exponential"


def test_the_laws_are_ordered_by_their_reference_aicc():
    outcome = run("kinetics")
    laws = outcome.tables["laws"]
    assert laws["law"].tolist() == ["exponential", "Avrami", "hyperbolic", "logarithmic", "CEB-FIP"]
    assert laws["r2"].tolist() == approx([0.9701, 0.9710, 0.9579, 0.9235, 0.8980], abs=5e-5)
    assert laws["aicc"].tolist() == approx([-249.2, -247.8, -235.9, -212.5, -203.7], abs=0.05)
    assert laws["akaike_weight"][0] == approx(1 / (1 + np.exp(-1.4 / 2)), abs=0.005)
    assert laws["formula"][2].startswith("1.23 t / (7.56")
    assert "13 of the 39 points are 1 by construction" in outcome.cautions[0]


def test_a_hyperbolas_errors_are_those_of_a_general_solver():
    ages, strengths = np.array([1.0, 3, 7, 28, 90]), np.array([9.0, 22, 30, 44, 47])
    found, covariance = curve_fit(lambda t, fu, k: fu * t / (k + t), ages, strengths, p0=(50, 5))
    fit = run("kinetics", pd.DataFrame({"mix": "A", "age_days": ages, FC: strengths})).table.iloc[0]
    assert fit[["fu_mpa", "k_days"]].tolist() == approx(found, rel=1e-5)
    assert fit[["fu_error_mpa", "k_error_days"]].tolist() == approx(np.sqrt(np.diag(covariance)), rel=1e-4)


def test_a_mix_with_no_hyperbola_is_left_out_with_the_reason():
    curves = {"good": [20, 30, 34], "two": [20, 30, None], "falls": [30, 29, 28], "straight": [7, 28, 56]}
    table = pd.DataFrame(curves, index=pd.Index([7, 28, 56], name="age_days"))
    outcome = run("kinetics", table.melt(ignore_index=False, var_name="mix", value_name=FC).reset_index())
    reasons = outcome.tables["left_out"].set_index("mix")["reason"]
    assert outcome.table["mix"].tolist() == ["good"]
    for mix, words in {"two": "3 ages", "falls": "does not grow", "straight": "levelling off"}.items():
        assert words in reasons[mix]


def test_the_response_surface_matches_the_published_one():
    outcome = run("response-surface")
    assert outcome.parameters["factors"] == ["nano_silica_kg_m3", "zeolite_kg_m3"]
    terms, digits = outcome.table, [3, 4, 3, 4, 4]
    assert list(map(round, terms["coefficient"], digits)) == [30.482, 2.5585, -0.050, -0.0999, 0]
    assert list(map(round, terms["standard_error"], [3, 3, 3, 4, 4])) == [3.184, 0.377, 0.098, 0.0138, 0.0081]
    assert outcome.tables["fit"].iloc[0, :3].tolist() == approx([12, 0.935, 0.898], abs=5e-4)
    assert outcome.tables["optimum"][["optimum", "stationary"]].iloc[0].tolist() == approx([12.8, 12.8], abs=0.05)
    assert outcome.tables["left_out"]["mix"].tolist() == ["BM-0"]
    assert "Zeolite²" in outcome.cautions[0]
    assert run("response-surface", keep_odd_mixes=True).tables["fit"]["mixes"].item() == 13


def test_a_known_surface_gives_its_peak_its_lowest_corner_and_its_pure_error():
    slag, water, noise = np.array(list(product([0.0, 50, 100], [170.0, 180, 190], [-0.5, 0.5]))).T
    exact = 50 - 0.002 * (slag - 60) ** 2 - 0.05 * (water - 177) ** 2 + 0.004 * (slag - 60) * (water - 177)
    table = made_up(slag_kg_m3=slag, water_kg_m3=water, **{FC: exact + noise})
    factors = {"factors": ["slag_kg_m3", "water_kg_m3"]}
    outcome = run("response-surface", table, **factors)
    assert outcome.tables["optimum"]["optimum"].tolist() == approx([60, 177])
    assert run("response-surface", table, goal="minimize", **factors).tables["optimum"]["optimum"].tolist() == [0, 190]
    anova = outcome.tables["anova"].set_index("variation")
    assert anova.loc["Pure error", ["sum_of_squares", "freedom"]].tolist() == approx([18 * 0.25, 9])
    assert anova["sum_of_squares"][["Linear", "Squares", "Interactions"]].sum() == approx(18 * exact.var())
    assert anova["f_ratio"]["Model"] == approx(18 * exact.var() / 5 / (4.5 / 12))


def test_noise_gets_no_optimum():
    table = made_up(slag_kg_m3=np.repeat([0.0, 50, 100], 2), **{FC: [30, 40, 31, 41, 40, 30]})
    outcome = run("response-surface", table)
    assert len(outcome.findings) == 1
    assert "no better than chance" in outcome.cautions[0]


def test_k_values_match_the_published_ones():
    outcome = run("efficiency")
    values = outcome.table
    assert values["addition"].tolist() == ["Bagasse ash and slag", "Zeolite", "Nano-silica"]
    assert values["k_value"].tolist() == approx([1.051, 0.336, 35.0], abs=5e-4)
    assert values["standard_error"].tolist() == approx([0.256, 0.687, 3.585], abs=5e-4)
    assert values[["curvature", "curvature_error"]].iloc[2].tolist() == approx([-1.327, 0.172], abs=5e-4)
    assert values["zero_marginal_kg_m3"][2] == approx(13.2, abs=0.05)
    assert outcome.tables["fit"][["a_mpa", "r2"]].iloc[0].tolist() == approx([13.545, 0.942], abs=5e-4)
    assert run("efficiency", straight=True).table["curvature"].isna().all()


def test_known_k_values_are_found_whatever_the_water():
    ash, slag, water = np.array([[0, 40, 80, 0, 0, 60], [0, 0, 20, 90, 150, 60], [180, 170, 160, 190, 175, 165.0]])
    amounts = {"cement_kg_m3": 300, "fly_ash_kg_m3": ash, "slag_kg_m3": slag, "water_kg_m3": water}
    values = run("efficiency", made_up(**amounts, **{FC: 20 * (300 + 0.4 * ash + 0.9 * slag) / water})).table
    assert values["k_value"].tolist() == approx([0.4, 0.9])
    assert values["curvature"].isna().all()


def test_known_laws_are_found_and_set_beside_the_codes():
    fc = np.array([20.0, 30, 45, 60, 80])
    others = {
        "flexural_strength_mpa": 0.7 * fc**0.5,
        "splitting_tensile_strength_mpa": 0.3 * fc ** (2 / 3),
        "rcpt_coulombs": 9000 * np.exp(-0.04 * fc),
    }
    table = pd.concat([made_up(**{name: values}) for name, values in ({FC: fc} | others).items()], ignore_index=True)
    tables = run("relations", table).tables
    np.testing.assert_allclose(tables["laws"][["a", "b", "r2"]], [[0.7, 0.5, 1], [0.3, 2 / 3, 1], [9000, 0.04, 1]])
    assert tables["codes"]["code"][:3].tolist() == ["ACI 318", "IS 456", "ACI 363"]
    assert tables["codes"]["measured_over_code"][:3].tolist() == approx([0.7 / 0.62, 1, 0.7 / 0.94])
    r = tables["correlations"].set_index(["first", "second"])["r"]
    assert r[f"{FC}@28", "rcpt_coulombs@28"] == approx(np.corrcoef(fc, others["rcpt_coulombs"])[0, 1])


def test_results_at_90_and_91_days_are_not_correlated_with_themselves():
    with pytest.raises(Refusal, match="two properties, or two ages"):
        run("relations", made_up(age_days=[90, 90, 90, 91, 91], **{FC: [30, 35, 40, 45, 50]}))


def test_the_first_component_matches_its_reference():
    tables = run("pca").tables
    assert tables["components"]["explained_pct"][0] == approx(92.4, abs=0.05)
    assert tables["loadings"]["pc1"].tolist() == approx([0.497, 0.518, 0.518, -0.466], abs=5e-4)
    assert tables["scores"]["pc1"].var() == approx(4 * 0.924, abs=0.002)


@pytest.mark.parametrize(
    ("coulombs", "diffusion", "years"),
    [(2800, 8.10, 10.8), (1800, 5.59, 15.6), (900, 3.12, 27.9), (700, 2.53, 34.5), (650, 2.38, 36.7)],
)
def test_service_life_matches_the_published_table(coulombs, diffusion, years):
    lives = run("service-life").table
    life = lives[lives["rcpt_coulombs@56"] == coulombs].iloc[0]
    assert (round(life["diffusion_m2_s"] * 1e12, 2), round(life["initiation_years"], 1)) == (diffusion, years)
    assert life["ratio_to_control"] == approx((2800 / coulombs) ** 0.84)


@pytest.mark.parametrize("diffusion_m2_s", [3e-11, 2e-12])
def test_with_ageing_the_steel_sees_the_threshold_at_the_time_given(diffusion_m2_s):
    table = made_up(cement_kg_m3=[300], fly_ash_kg_m3=100, chloride_diffusion_m2_s=diffusion_m2_s)
    life = run("service-life", table, ageing="life-365", cover_mm=60, surface_pct=1.0, critical_pct=0.3).table.iloc[0]
    assert life["ageing_exponent"] == approx(0.2 + 0.4 * 25 / 50)
    years = life["initiation_years"]
    aged, _ = quad(lambda t: (28 / 365 / min(t, 25)) ** 0.4, 0, years, points=[min(25, years)])
    assert erfc(0.060 / (2 * np.sqrt(diffusion_m2_s * aged * YEAR_S))) == approx(0.3, rel=1e-6)


def test_life_365_stops_at_its_largest_exponent():
    table = made_up(cement_kg_m3=[40], fly_ash_kg_m3=160, slag_kg_m3=200, rcpt_coulombs=900)
    assert run("service-life", table, ageing="life-365").table["ageing_exponent"].item() == 0.6


def test_the_spread_from_lognormal_cover_and_diffusion_is_lognormal():
    life = run("service-life", critical_scatter_pct=0, design_life_years=15).table.iloc[0]
    cover, diffusion = np.log1p(0.15**2), np.log1p(0.25**2)
    log_life = norm(np.log(life["initiation_years"]) - cover + diffusion / 2, np.sqrt(4 * cover + diffusion))
    assert life[["p10_years", "p50_years", "p90_years"]].tolist() == approx(np.exp(log_life.ppf([0.1, 0.5, 0.9])), 0.01)
    assert life["started_pct"] == approx(100 * log_life.cdf(np.log(15)), abs=1)


def test_an_activated_mix_gets_no_life_from_its_charge_unless_asked():
    table = made_up(slag_kg_m3=[400, 400], sodium_silicate_kg_m3=[0, 100], rcpt_coulombs=900)
    assert run("service-life", table).table["mix"].tolist() == ["M0"]
    assert len(run("service-life", table, activated_too=True).table) == 2


def test_carbon_matches_the_published_figures():
    tables = run("carbon").tables
    mixes = tables["mixes"].set_index("mix").loc[["BM-0", "BM-1-N3", "BM-2-N3"]]
    assert mixes["co2_kg_m3"].tolist() == approx([371, 272, 255], abs=0.5)
    assert mixes["eco_efficiency_kpa_per_kg"].tolist() == approx([81.1, 165.5, 172.7], abs=0.05)
    assert mixes["co2_saving_pct"].tolist() == approx([0, 100 * 99 / 371, 100 * 116 / 371], abs=0.2)
    assert tables["parts"]["co2_cement"][0] == approx(400 * 0.912)


def test_cost_is_set_against_the_chosen_control_and_a_gap_says_what_to_enter():
    table = made_up(cement_kg_m3=[400, 300, 300], glass_powder_kg_m3=[0, 0, 50])
    mixes = run("carbon", table, [replace(CATALOGUE["cement"], cost_per_kg=0.1)], control="M1").table
    np.testing.assert_allclose(mixes[["cost_per_m3", "cost_saving_pct"]], [[40, -100 / 3], [30, 0], [np.nan] * 2])
    assert mixes["missing"][2] == "Enter a CO₂ factor for Glass powder. Enter a cost for Glass powder."


@pytest.mark.parametrize(
    ("kind", "table", "parameters", "cause"),
    [
        ("kinetics", STUDY[STUDY["age_days"] > 7], {}, "3 ages or more"),
        ("response-surface", STUDY, {"factors": ["water_kg_m3"]}, "Water does not vary"),
        ("response-surface", STUDY, {"factors": ["slag_kg_m3", "bagasse_ash_kg_m3"]}, "never varied apart from slag"),
        ("response-surface", STUDY[3:15], {}, "needs 2 more mixes than terms. There are 4"),
        ("efficiency", STUDY[3:], {}, "need a control"),
        ("efficiency", STUDY, {"control": "BM-1-N1"}, "cement as its only binder"),
        ("efficiency", STUDY[:12], {}, "4 blends with a result to give 2 k-values, not 3"),
        ("pca", STUDY[:9], {"responses": [f"{FC}@7", f"{FC}@28", f"{FC}@56"]}, "There are 3"),
        ("service-life", STUDY, {"critical_pct": 0.9}, "would never start"),
        ("service-life", STUDY, {"ageing_exponent": 0.3}, "ageing=given"),
        ("service-life", STUDY.drop(columns="rcpt_coulombs"), {}, "needs results of chloride diffusion"),
        ("carbon", made_up(glass_powder_kg_m3=[50]), {}, "Enter a CO₂ factor for Glass powder"),
    ],
)
def test_what_cannot_be_answered_is_refused_with_its_cause(kind, table, parameters, cause):
    with pytest.raises(Refusal, match=cause):
        run(kind, table, **parameters)
