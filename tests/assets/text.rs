//! `fx.text`. Sizes are worked out from DejaVu Sans Bold's own tables, in which a line is 2,384 units high.

use crate::common::Folder;
use crate::harness::*;

/// `unit` is a pixel of a line 596 high, `same` compares two images, and `ink` sums alpha over part of one.
const TOOLS: &str = "local unit = 596 / 2384
    local function big(text, align) return fx.image(fx.text(text, { height = 596, align = align }), { filter = 'nearest' }) end
    local function ink(image, left, bottom, right, top)
      local sum = 0
      for i = 0, 63 do for j = 0, 63 do
        sum += select(2, image:at(math.lerp(left, right, (i + 0.5) / 64), math.lerp(bottom, top, (j + 0.5) / 64)))
      end end
      return sum
    end
    local function same(a, b)
      a, b = fx.text(a), fx.text(b)
      return a.width == b.width and a.height == b.height and a.coverage == b.coverage and ink(a, 0, 0, 0.4, 0.6) == ink(b, 0, 0, 0.4, 0.6)
    end\n";

#[track_caller]
fn holds(script: &str) {
    passes(&Folder::empty(), &format!("{TOOLS}{script}"));
}

#[test]
fn a_letter_is_white_and_as_large_as_its_outline() {
    // I is a bar from 188 to 573 across and 1,493 high, in an advance of 762. The baseline is 483 up.
    holds(
        "local bar = big('I')
        assert(bar.height == 596 and bar.width == math.ceil(762 * unit) + 2 and fx.text('I').height == 128)
        near(bar.coverage * bar.width * bar.height / (385 * 1493 * unit ^ 2), 1, 1e-3)
        for v, wanted in { [470] = 0, [495] = 1, [1965] = 1, [1990] = 0 } do
          local color, alpha = bar:at(0.5, v / 2384)
          assert(color == vector.one and alpha == wanted)
        end
        assert(select(2, big('O'):at(0.5, 0.5)) == 0, 'its counter is filled')",
    );
}

#[test]
fn pairs_are_kerned() {
    // A and V are each 1,585 wide, and the pair closes up by 139.
    holds(
        "near(big('AA').width, 2 * 1585 * unit + 2, 1) near(big('AV').width, (2 * 1585 - 139) * unit + 2, 1)",
    );
}

#[test]
fn lines_are_stacked_and_aligned_however_they_end() {
    holds(
        r"assert(fx.text('a\nb\n\nc').height == 512 and fx.text('mm\ni').width == fx.text('mm').width)
        assert(same('a\nb', 'a\r\nb') and same('a\nb', 'a\rb') and same('a\nb', '\u{feff}a\nb\n') and same('a\tb', 'a    b'))
        for align, third in { left = 0, center = 1, right = 2 } do
          local image = big('I\nIIIII', align)
          for at = 0, 2 do assert((ink(image, at / 3, 0.5, (at + 1) / 3, 1) > 0) == (at == third), align) end
        end
        assert(fx.text('').coverage == 0 and fx.text('  ').coverage == 0 and same(12.5, '12.5'))",
    );
}

#[test]
fn accents_sit_on_their_letters_and_are_never_cut_off() {
    holds(
        r"assert(same('café', 'cafe\u{301}') and not same('café', 'cafe'))
        assert(ink(big('é'), 0, 0.75, 1, 1) > 0 and ink(big('e'), 0, 0.75, 1, 1) == 0)
        near(big('q\u{301}').width, big('q').width, 20)
        local tall = big('Ẫ')
        assert(tall.height == 596 and tall.width < big('A').width and ink(tall, 0, 0.97, 1, 1) > 0)",
    );
}

#[test]
fn hebrew_runs_leftward_and_arabic_joins() {
    // Final nun alone goes below the baseline, and ends the word.
    holds(
        r"local word = big('I \u{5d1}\u{5d1}\u{5d1}\u{5df}')
        assert(ink(word, 0.15, 0, 0.45, 0.15) > 0 and ink(word, 0.45, 0, 1, 0.15) == 0)
        assert(same('\u{628}\u{628}', '\u{fe91}\u{fe90}'))",
    );
}

#[test]
fn a_missing_glyph_is_a_box_and_a_warning() {
    let heard = warnings(&Folder::empty(), "\nassert(fx.text('a한글한').coverage > 0.1)");
    assert_eq!(heard.len(), 1);
    assert!(
        heard[0].contains("main.lua:2: the font DejaVu Sans Bold has no glyph for '한' (U+D55C) and 1 more"),
        "{heard:?}"
    );
}

#[test]
fn a_font_comes_from_a_file_and_damage_to_it_causes_no_panic() {
    let font = dejavu::sans_mono::regular();
    let folder = folder_with("mono.ttf", font);
    passes(
        &folder,
        "local style = { font = 'mono.ttf' } assert(fx.text('iii', style).width == fx.text('mmm', style).width)",
    );
    let cut = (0..40).map(|share| font[..font.len() * share / 40].to_vec());
    let spoilt = (0..400).step_by(3).map(|at| [&font[..at], &[0x7f], &font[at + 1..]].concat());
    for bytes in cut.chain(spoilt) {
        folder.write("mono.ttf", bytes);
        match try_run(&folder, "fx.text('Aé', { font = 'mono.ttf', height = 16 })", Default::default()) {
            Ok((effect, _)) => assert!(effect.fault().is_none()),
            Err(fault) => {
                assert!(fault.message().contains("mono.ttf") || fault.message().contains("8192"), "{fault}")
            }
        }
    }
}

/// The built-in font as `a.ttf`, with other words at the start of some glyphs. A to Z are glyphs 36 to 61.
fn with_glyphs(glyphs: impl IntoIterator<Item = (u16, Vec<u16>)>) -> Folder {
    use skrifa::raw::TableProvider;
    let (mut bytes, font) =
        (dejavu::sans::bold().to_vec(), skrifa::FontRef::new(dejavu::sans::bold()).unwrap());
    let outlines = font.table_directory.table_records().iter().find(|table| table.tag() == "glyf").unwrap();
    for (id, words) in glyphs {
        let start = (outlines.offset() + font.loca(None).unwrap().get_raw(id.into()).unwrap()) as usize;
        bytes.splice(start..start + 2 * words.len(), words.into_iter().flat_map(u16::to_be_bytes));
    }
    folder_with("a.ttf", bytes)
}

#[test]
fn a_glyph_that_is_made_of_others_without_end_is_refused() {
    let thrice = |next| vec![0xffff, 0, 0, 9, 9, 0x22, next, 0, 0x22, next, 0, 0x02, next, 0];
    let folder = with_glyphs((36..=60).map(|id| (id, thrice(id + 1))));
    passes(&folder, "assert(fx.text('W', { font = 'a.ttf' }).coverage > 0.1)");
    fails(&folder, "fx.text('A', { font = 'a.ttf' })", "a.ttf: its glyph 36 is damaged");
}

/// The built-in font as `a.otf`, in which every glyph is this charstring.
fn with_charstring(charstring: &[u8], subroutines: &[Vec<u8>]) -> Folder {
    let index = |items: &[Vec<u8>]| {
        let ends = items.iter().scan(1, |end, item| {
            *end += item.len() as u16;
            Some(*end)
        });
        let offsets = Vec::from_iter([1].into_iter().chain(ends).flat_map(u16::to_be_bytes));
        [&[0, items.len() as u8, 2], &offsets[..], &items.concat()].concat()
    };
    let head = |glyphs_at: usize| {
        let top = [&[139, 139, 18, 28], &(glyphs_at as u16).to_be_bytes()[..], &[17]].concat();
        [vec![1, 0, 4, 2], index(&[b"a".to_vec()]), index(&[top]), vec![0, 0], index(subroutines)].concat()
    };
    let table = [head(head(0).len()), index(&vec![charstring.to_vec(); 40])].concat();
    let mut bytes = dejavu::sans::bold().to_vec();
    let place = [0, bytes.len() as u32, table.len() as u32].map(u32::to_be_bytes).concat();
    // It takes the place of the first table, which has only dates.
    bytes.splice(12..28, [b"CFF ", &place[..]].concat());
    let outlines = bytes.windows(4).position(|tag| tag == b"glyf").unwrap();
    bytes[outlines + 3] = b'g';
    folder_with("a.otf", [bytes, table].concat())
}

#[test]
fn a_glyph_whose_subroutines_call_each_other_for_days_is_refused() {
    let call = |subroutine: u8| [32 + subroutine, 29];
    let subroutines = (1..=9).map(|next| [call(next).repeat(30), vec![11]].concat()).chain([vec![11]]);
    let subroutines = Vec::from_iter(subroutines);
    let triangle = [139, 139, 21, 239, 139, 139, 239, 5];
    let font = |first| with_charstring(&[&triangle[..], &call(first), &[14]].concat(), &subroutines);
    passes(&font(8), "assert(fx.text('A', { font = 'a.otf' }).coverage > 0)");
    fails(&font(0), "fx.text('A', { font = 'a.otf' })", "a.otf: its glyph 36 is damaged");
}

#[test]
fn a_glyph_of_no_contours_is_blank_and_never_a_panic() {
    let folder = with_glyphs([(36, vec![0; 7]), (37, vec![0xffff, 0, 0, 9, 9, 0x22, 36, 0, 0x02, 38, 0])]);
    passes(&folder, "assert(fx.text('A', { font = 'a.ttf' }).coverage == 0)");
    passes(
        &folder,
        "local ok, it = pcall(fx.text, 'B', { font = 'a.ttf' }) assert(if ok then it.coverage > 0 else it:find('a.ttf: it is damaged'))",
    );
}

#[test]
fn text_that_is_made_on_every_step_is_freed_and_reaches_compiled_hooks() {
    let script = "fx.on('step', function() for i = 1, 20 do fx.text(i, { height = 400 }) end end)";
    try_run(&Folder::empty(), script, with_data_limit(8)).unwrap();
    let top = "local word = fx.text('-') fx.run(function() fx.wait(0.03) word = fx.text('_') end)";
    let dots = dots(&Folder::empty(), top, 50, "process = function(p) p.position = word:sample() end");
    assert!(dots.iter().all(|dot| dot.position.y < -0.3));
}

#[test]
fn limits_and_mistakes_are_named() {
    let folder = folder_with("a.woff2", b"wOF2\0\x01\0\0");
    for (script, wanted) in [
        ("fx.text()", "the text must be a string, not nil"),
        ("fx.text(('é'):sub(1, 1))", "the text is not UTF-8"),
        ("fx.text(('a'):rep(5000))", "too many bytes in the text: the limit is 4096"),
        ("fx.text(('a'):rep(500))", "pixels, past the limit of 8192 on a side"),
        ("fx.text(('a\\n'):rep(65))", "by 8320 pixels, past the limit"),
        ("fx.text('a', { height = 0 })", "height must be from 1 to 8,192 pixels"),
        ("fx.text('a', { font = 'gone.ttf' })", "gone.ttf"),
        ("fx.text('a', { font = 'a.woff2' })", "a.woff2: it is not a TTF, OTF or TTC file"),
    ] {
        fails(&folder, script, wanted);
    }
    fails_with(&folder, "fx.text('W', { height = 4000 })", with_data_limit(8), "--max-data");
}
