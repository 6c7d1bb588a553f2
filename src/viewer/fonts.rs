//! Fonts for the panels. The built-in ones have no Korean or Chinese, so the system's are added.

use kiss3d::egui::epaint::text::{FontInsert, FontPriority, InsertFontFamily};
use kiss3d::egui::{Context, FontData, FontFamily};

/// For each writing system, the families that Linux, Windows and macOS usually have, best first.
const WANTED: [&[&str]; 2] = [
    &[
        "Noto Sans CJK SC",
        "Noto Sans SC",
        "Source Han Sans SC",
        "Microsoft YaHei",
        "PingFang SC",
        "Hiragino Sans GB",
        "WenQuanYi Micro Hei",
        "WenQuanYi Zen Hei",
        "Droid Sans Fallback",
        "SimSun",
    ],
    &[
        "Noto Sans CJK SC",
        "Noto Sans CJK KR",
        "Noto Sans KR",
        "Source Han Sans KR",
        "Malgun Gothic",
        "Apple SD Gothic Neo",
        "NanumGothic",
        "UnDotum",
    ],
];

pub(super) fn install(context: &Context) {
    // kiss3d puts its proportional font first in the monospace family too.
    let mut fonts = context.fonts(|fonts| fonts.definitions().clone());
    fonts.families.entry(FontFamily::Monospace).or_default().retain(|name| name != "WorkSans");
    context.set_fonts(fonts);

    // Reading the system's fonts can take a second, which the first frame should not wait for.
    let context = context.clone();
    let _ = std::thread::Builder::new().name("fonts".into()).spawn(move || add_system_fonts(&context));
}

fn add_system_fonts(context: &Context) {
    let mut system = fontdb::Database::new();
    system.load_system_fonts();
    let find = |names: &[&str]| {
        let families: Vec<_> = names.iter().map(|name| fontdb::Family::Name(name)).collect();
        system.query(&fontdb::Query { families: &families, ..fontdb::Query::default() })
    };
    let mut faces: Vec<_> = WANTED.into_iter().filter_map(find).collect();
    faces.dedup();
    for face in faces {
        let read = |bytes: &[u8], index| FontData { index, ..FontData::from_owned(bytes.to_vec()) };
        let Some(data) = system.with_face_data(face, read) else { continue };
        let families = [FontFamily::Proportional, FontFamily::Monospace]
            .map(|family| InsertFontFamily { family, priority: FontPriority::Lowest });
        context.add_font(FontInsert::new(&format!("system {face}"), data, families.into()));
    }
}
