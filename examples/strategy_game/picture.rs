//! Draws the battle from above, as a renderer would from its frames.

use throng::{Crowd, CrowdError, RenderFrame};

/// One panel. `look` tells from a unit's tags whether it is red, and whether it is drawn pale.
pub fn moment(
    crowd: &Crowd,
    frame: &RenderFrame,
    walls: &[[f32; 4]],
    look: impl Fn(u32) -> (bool, bool),
) -> Result<String, CrowdError> {
    let mut svg = String::from("<rect x='-55' y='-28' width='110' height='56' fill='#f1efe6'/>");
    for [left, near, right, far] in walls {
        svg += &format!("<path d='M{left} {near}H{right}V{far}H{left}z' fill='#555'/>");
    }
    for (index, id) in frame.ids.iter().enumerate() {
        let Some(unit) = id.map(|id| crowd.agent(id)).transpose()? else { continue };
        let colour = match look(unit.tags()) {
            (true, is_pale) => ["#c33", "#e96"][usize::from(is_pale)],
            (false, is_pale) => ["#25a", "#6bd"][usize::from(is_pale)],
        };
        let (place, degrees, size) =
            (frame.positions[index], -frame.headings[index].to_degrees(), unit.radius());
        svg += &format!(
            "<use href='#u' fill='{colour}' transform='translate({:.1} {:.1})rotate({degrees:.0})scale({size})'/>",
            place.x, place.z
        );
    }
    Ok(svg
        + &format!(
            "<text x='-53' y='26' font-size='3.5' font-family='sans-serif'>{} s</text>",
            crowd.tick() / 30
        ))
}

/// The panels, two abreast.
pub fn sheet(moments: &[String]) -> String {
    let panel = |(index, moment): (usize, &String)| {
        format!("<g transform='translate({} {})'>{moment}</g>\n", 55 + index % 2 * 111, 28 + index / 2 * 57)
    };
    let unit = "<defs><g id='u'><circle r='1'/><path d='M0 0V1' stroke='#fff' stroke-width='.4'/></g></defs>";
    let panels: String = moments.iter().enumerate().map(panel).collect();
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 221 {}'>{unit}\n{panels}</svg>\n",
        moments.len().div_ceil(2) * 57 - 1
    )
}
