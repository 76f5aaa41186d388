//! Made-up IR text.

use fastrand::Rng;
use realgar_ir::{Op, Properties, Slot, Type};

use super::pick;

/// Here and below, one of the words between each pair of braces is chosen.
const START: &str = "realgar-ir 1
    shader \"main\" subgroup={32|64} {workgroup=64,1,1|workgroup=3,5,7|stage=vertex|stage=fragment\
        |stage=ray_generation|stage=any_hit|stage=intersection|stage=ray_launch|stage=traversal}
    {||||kernel|kernel sized_at_launch=1}
    {|||||input location={0|layer|clip_distance|point_coord|primitive_id} \
        components=1 width={16|32|64}}
    {|||||output location={0|9|position|layer|depth|second_color} components=1 width={16|32|32}}
    variable @0 space={storage|uniform} size=64 align=4 binding=0,0,{0|1|4}
    variable @1 space={private|shared|push} size={0|4|64} align={1|16}
    variable @2 space={constant|global} size=4 align=4 contents=x01x02x03x04
    variable @3 space=image align=4 binding=0,1,{1|4} kind={combined|combined|storage_image\
        |storage_image|uniform_texels|storage_texels|input_attachment|acceleration_structure}
    %f = block
    %lane:32 = lane_index
    %wide:64 = zext %lane
    %address:64 = imul %wide 8:64
    %out:deref = deref_cast %address space=global
    %v64:64 = load_deref %out align=8
    %v32:32 = trunc %v64
    %v16:16 = trunc %v64
    %v8:8 = trunc %v64
    %v1:1 = ult %v32 9:32
    %root:deref = {deref_resource {%v32|0:32|9:32} variable=@{0|3} flags={exact|non_uniform}\
        |deref_resource 0:32 variable=@3|deref_var variable=@{1|1|2}\
        |deref_cast %v32 space={shared|private}\
        |deref_cast %v64 space={global|shared|private|global,shared,private}}
";
const NUMBER: &str = "{0|1|2|3|4|12|4096|0x7fffffff|0xfffffffc}";
const MEMORY: &str =
    "align={1|2|4|16} {|||offset=4} {||access={unchanging|volatile|robust|speculatable}}";
const ATOMIC: &str = "op={iadd|umin|exchange|fadd|fmin|compare_swap|fcompare_swap}";
const SCOPE: &str = "{invocation|subgroup|workgroup|device}";
const SPACE: &str = "{|space=shared|space=global|space=private|space=push|space=image,storage}";

fn attribute(op: Op) -> String {
    match op.info().attribute {
        "Root" => "variable=@{0|1|2|3}".into(),
        "Offset" => format!("offset={NUMBER}"),
        "Array" => format!("stride={NUMBER} length={NUMBER}"),
        "Pointer" | "Spaces" => SPACE.into(),
        "Memory" => MEMORY.into(),
        "Atomic" => format!("{ATOMIC} {MEMORY}"),
        "Barrier" => format!("execution={SCOPE} memory={SCOPE} {SPACE} acquire=1 release={{0|1}}"),
        "System" => "axis={0|0|1|2} value={local_invocation_id|local_invocation_index|workgroup_id\
            |workgroup_count|subgroup_id|workgroup_size|global_offset|dimensions|vertex_index\
            |draw_index|view_index|fragment_position|sample_id|coverage|linear_sample|launch_id\
            |launch_size|traversal|recursion_limit|payload|ray|shader_record}"
            .into(),
        "Image" => format!(
            "dimension={{1d|2d|2d|3d|cube|buffer}} {{||arrayed=1}} {{|||multisampled=1}} \
            {{||with={{lod|bias|offset|compare|gradients|clamp|lod,clamp|compare,offset}}}} \
            number={{float|int}} mask={{1|1|1|2|3|15|17|31}} {}",
            if op.name().contains("atomic") { ATOMIC } else { "" }
        ),
        "Io" => "location={0|0|9|position|layer|depth|second_color|clip_distance|point_coord\
            |primitive_id} vertex={0|0|2}"
            .into(),
        "Table" => format!("table={{generation|miss|hit|callable}} offset={NUMBER}"),
        "Reduction" => "op={iadd|imul|iand|ixor|imin|umax|fadd|fmin} cluster={1|2|16|32|64}".into(),
        _ => String::new(),
    }
}

fn choose(template: &str, rng: &mut Rng) -> String {
    let mut text = template.to_string();
    while let Some(end) = text.find('}') {
        let start = text[..end].rfind('{').unwrap();
        let chosen = rng.choice(text[start + 1..end].split('|').collect::<Vec<_>>()).unwrap();
        text = [&text[..start], chosen, &text[end + 1..]].concat();
    }
    text
}

fn name(ty: Type) -> String {
    if ty == Type::Deref { "deref".into() } else { ty.bits().to_string() }
}

/// Its results take the place of the values that the start has made, and are stored.
fn instruction(op: Op, rng: &mut Rng) -> String {
    let types = [Type::B1, Type::B8, Type::B16, Type::B32, Type::B32, Type::B32, Type::B64];
    let (info, working) = (op.info(), pick(rng, &types));
    let type_of = |slot| if let Slot::Exactly(ty) = slot { ty } else { working };
    let mut slots = info.operands.to_vec();
    if op.has(Properties::MANY_OPERANDS) {
        slots.resize(slots.len() + pick(rng, &[0, 0, 1, 1, 2, 3, 4, 9]), slots[slots.len() - 1]);
        slots.truncate(slots.len() - usize::from(rng.u8(..8) == 0));
    }
    let operand = |slot| match name(type_of(slot)) {
        ty if ty == "deref" => "%root ".into(),
        ty => format!("{{%v{ty}|%v{ty}|{NUMBER}:{ty}|{{%v{ty}|undef:{ty}}}}} "),
    };
    let operands: String = slots.into_iter().map(operand).collect();
    let call = format!("{} {operands} {}", op.name(), attribute(op));
    let is_free =
        info.is_conversion || rng.u8(..4) == 0 && !matches!(info.result, Slot::Exactly(_));
    let count = if op.has(Properties::MANY_RESULTS) { pick(rng, &[1, 1, 2, 4, 5, 16]) } else { 1 };
    match if is_free { pick(rng, &types) } else { type_of(info.result) } {
        Type::Void => call + "\n",
        Type::Deref => format!("%root:deref = {call}\n"),
        ty => {
            let results = format!("%v{0}:{0} ", name(ty)).repeat(count);
            format!("{results}= {call}\nstore_deref %out %v{} align=8 access=volatile\n", name(ty))
        }
    }
}

pub fn ir(rng: &mut Rng) -> Vec<u8> {
    let is_usable = |op: &Op| !op.has(Properties::STRUCTURE) && !op.is_lowered();
    let (arithmetic, others): (Vec<Op>, _) =
        Op::ALL.iter().copied().filter(is_usable).partition(|op| op.is_arithmetic());
    let mut text = START.to_string();
    for _ in 0..rng.usize(1..3) {
        let kind = if rng.u8(..4) == 0 { &arithmetic } else { &others };
        let line = instruction(pick(rng, kind), rng);
        text += &match rng.u8(..8) {
            0 => format!(
                "%r = if %v1\n{line}{{exit to=%r|exit to=%f|unreachable}}\nelse\nexit to=%r\nend\n"
            ),
            1 => format!(
                "%r = loop\n{line}%s = if %v1\nexit to=%r\nelse\ncontinue to=%r\nend\nend\n"
            ),
            _ => line,
        };
    }
    let text = choose(&(text + "{exit to=%f|exit to=%f|exit to=%f|unreachable}\nend\n; "), rng);
    [text.as_bytes(), &[rng.u8(b' '..=b'~'), rng.u8(b'@'..=b'_')]].concat()
}
