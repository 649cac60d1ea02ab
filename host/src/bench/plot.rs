//! A plot of what a frame costs against the number of models.

use std::path::Path;

use anyhow::Result;
use plotters::prelude::*;
use troupe_protocol::TICKS_PER_SECOND;

use super::scale::Series;
use super::trial::Figures;

const FRAME_MS: f64 = 1e3 / TICKS_PER_SECOND;
const FONT: (&str, u32) = ("sans-serif", 18);

pub fn save(series: &Series, path: &Path) -> Result<()> {
    let points = |in_process, cost: fn(&Figures) -> Option<f64>| {
        let runs = series
            .runs
            .iter()
            .filter(|run| run.in_process == in_process && !(in_process && run.is_swamped()));
        Vec::from_iter(runs.filter_map(|run| Some((run.playing as f64, cost(run)?))))
    };
    let busy = |run: &Figures| Some(run.busy_ms_p50);
    let most = series.runs.iter().map(|run| run.playing).max().unwrap_or(1) as f64;
    let lines = [
        (
            "a frame at 60 a second",
            RGBColor(150, 150, 150),
            vec![(0.0, FRAME_MS), (most, FRAME_MS)],
        ),
        (
            "frame thread, one process",
            RGBColor(213, 94, 0),
            points(true, busy),
        ),
        (
            "frame thread, workers",
            RGBColor(0, 114, 178),
            points(false, busy),
        ),
        (
            "GPU",
            RGBColor(0, 158, 115),
            points(false, |run| run.gpu_ms),
        ),
    ];
    let all = lines.iter().flat_map(|(.., points)| points);
    let highest = all.map(|point| point.1).fold(0.0, f64::max);

    let mut text = String::new();
    let area = SVGBackend::with_string(&mut text, (760, 420)).into_drawing_area();
    area.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&area)
        .margin(20)
        .x_label_area_size(50)
        .y_label_area_size(55)
        .build_cartesian_2d(0.0..most, 0.0..highest * 1.1)?;
    let whole = |value: &f64| format!("{value:.0}");
    (chart.configure_mesh().max_light_lines(0).label_style(FONT))
        .x_label_formatter(&whole)
        .y_label_formatter(&whole)
        .x_desc("models")
        .y_desc("ms a frame")
        .draw()?;
    for (name, colour, points) in lines.into_iter().filter(|line| !line.2.is_empty()) {
        let style = colour.filled().stroke_width(2);
        chart
            .draw_series(LineSeries::new(points, style).point_size(3))?
            .label(name)
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style));
    }
    (chart.configure_series_labels().label_font(FONT))
        .position(SeriesLabelPosition::UpperRight)
        .background_style(WHITE.mix(0.9))
        .draw()?;
    drop((chart, area));
    crate::partial::save_whole(path, text.as_bytes())
}
