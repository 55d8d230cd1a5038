# A chat window: Enter sends the box's text, which is appended to a file.
# Arguments: its class, its title, that file, and what it does at a paste (steal, rename or nothing).
lassign $argv class title file trick
wm withdraw .

proc record {text} {
    set out [open $::file a]
    fconfigure $out -encoding utf-8
    puts $out $text
    close $out
}

proc chat {window class title} {
    toplevel $window -class $class
    wm title $window $title
    pack [text $window.box -width 40 -height 4]
    bind $window <FocusIn> {if {[winfo toplevel %W] eq "%W"} {focus %W.box}}
    bind $window.box <Return> {record "[wm title [winfo toplevel %W]]: [%W get 1.0 end-1c]"; %W delete 1.0 end; break}
    bind $window.box <Control-n> {record "new chat"; break}
    bind $window.box <Control-k> {record "new chat"; break}
    bind $window.box <<Paste>> {paste %W; break}
    tkwait visibility $window
}

proc paste {box} {
    switch $::trick {
        steal {focus -force .other.box}
        rename {wm title .chat "Someone else"}
    }
    update
    $box insert end [selection get -selection CLIPBOARD -type UTF8_STRING]
}

chat .chat $class $title
chat .other Notes "Notes on $title"
focus -force .other.box
update
puts ready
flush stdout
