"""The word classes that the cloze rules need and a tagger does not give. Verbs are in their base form."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


BE = _words("am is are was were")
DO = _words("do does did")
MODALS = _words("can could may might must shall should will would")
UNCHANGED_IN_PAST = _words("put read let set cut hit hurt quit shut spread")
MEDIAL_ADVERBS = _words("""
mainly mostly probably possibly most likely usually often always sometimes really actually also still first finally
just only once never seldom now generally originally eventually later suddenly even almost nearly all both
""")
HEDGES = _words("mainly mostly probably possibly most just partly largely simply perhaps maybe")
RELATIVES = _words("who whom whose which that what why where when how")
SUBORDINATORS = _words("because if when while although though unless until since whether but so where why how as")
PRONOUNS = _words("i you he she it we they")
PREPOSITIONS = _words("about of by in from for on with at to as into through after against")
OPENERS = _words("""
according based in on at from by with for to after before during when while if as compared through among besides
unlike without since because although though once judging despite under last nowadays today now
""")
TRAILERS = _words("when after before if according in at on during every last now today")
NEVER_NAMES = _words("""
the a an this that these those some many most all more every each one two three he she it we you they there his her
its our your their my people students children parents scientists researchers visitors teenagers kids women men
something someone everyone everything nobody nothing no former
""")
# Names that are also dictionary words, which the tagger takes for common nouns at the start of a sentence.
NAMES = _words("Bill Bob Mark Jack Mike Frank Sue Rose Lily Nick Grace Miss Sally Harry Jimmy Peter Sandy China Ben")
FIRST_NAMES = _words("""
tom jim john mary lucy kate ann anna alice amy betty david eric gina helen jane jenny joe linda lisa nancy paul sam
sarah susan tim tina tony robert james george henry bill bob mark jack mike frank sue lily nick sally harry jimmy peter
sandy ben daniel simon millie kitty emma alan andy dick li wang zhang liu
""")
TITLES = _words("mr mrs ms miss dr mr. mrs. ms. dr. professor uncle aunt")
PEOPLE = _words("""
people person man men woman women boy girl child children kid baby teenager teen adult student pupil teacher parent
father mother dad mom mum son daughter brother sister wife husband uncle aunt cousin grandfather grandmother grandpa
grandma grandparent friend classmate neighbor neighbour author writer reader doctor nurse patient scientist researcher
expert worker farmer driver policeman policemen police manager boss customer visitor tourist traveler traveller stranger
owner lady gentleman king queen soldier player artist educator employee employer passenger professor headmaster coach
those anyone everyone someone himself herself themselves lover fan learner user consumer shopper businessman citizen
resident volunteer leader reporter singer actor waiter thief guest foreigner youth beginner graduate public american
guide salesman policewoman officer clerk assistant principal president pilot master servant cook beggar
""")
PLACES = _words("""
home school hospital park library shop store supermarket restaurant hotel office classroom room bedroom kitchen garden
street road city town village country countryside farm factory station airport zoo museum cinema theater theatre beach
forest mountain river lake sea island playground university college bank church market house hall center centre club
newspaper magazine website guidebook textbook journal brochure china america england britain japan france germany
australia canada india italy russia africa asia europe london paris beijing shanghai york us usa uk states california
""")
TIMES = _words("""
monday tuesday wednesday thursday friday saturday sunday january february march april may june july august september
october november december spring summer autumn winter morning afternoon evening night noon midnight weekend weekday
century o'clock a.m. p.m. am pm
""")
DURATIONS = _words("second minute hour day week month year decade")
FEELINGS = _words("""
happy unhappy sad angry afraid nervous excited surprised worried disappointed embarrassed ashamed proud pleased glad
upset shocked puzzled confused frightened scared anxious lonely bored tired relaxed moved grateful thankful sorry guilty
annoyed delighted amazed astonished satisfied regretful curious calm relieved depressed helpless hopeless touched
""")
# What a "to" clause can be the content of: "The aim is to _".
AIMS = _words("purpose aim goal way function job task dream plan intention advice wish mission duty role idea solution")
# These are asked about with "what" even when the answer is an adjective or a name.
LABELS = _words("attitude tone title name topic theme headline subject meaning idea color colour")
# Verbs whose object can be a whole statement.
SAYING = _words("""
say think believe show suggest mean imply indicate learn know infer conclude find tell prove realize discover argue
claim hope explain state reveal insist report note guess understand warn teach expect predict
""")
# After these, "to" starts what is wanted or tried, and not the reason for it.
WANTING = _words("""
want need decide plan try intend hope have like love prefer wish expect agree promise refuse learn aim manage fail
choose begin start mean
""")
# The same, with someone named before the "to".
URGING = _words("""
want expect intend tell ask advise encourage allow require order persuade teach urge force warn remind help suppose
invite enable
""")
# After these, "to" gives the purpose.
PURPOSEFUL = _words("""
write mention use go come give cite quote visit call list build create develop design conduct hold set found buy send
stop return leave travel move raise carry make start open run work climb organize launch invent establish introduce
""")
# Nouns and adjectives that take a "to" clause of their own.
TAKES_INFINITIVE = _words("""
way chance time ability decision effort attempt plan right opportunity courage enough too it something nothing anything
able best first mind promise reason how what order permission advice money
efforts attempts ways plans chances preparations
""")
# "What did he do?" is not answered by a state.
STATES = _words("""
be have know like love hate dislike want need seem feel think believe become mean belong own understand prefer hope
wish cost contain include lack look appear remain realize see hear enjoy depend consider expect regret fail lose die
get sound suffer matter exist doubt agree mind miss forget remember receive find live benefit cause lead result last
""")
# The object of these is not asked for with a bare "what".
NO_PLAIN_OBJECT = _words("""
be feel become seem look sound get go come live stay remain last arrive happen work take cost spend pay make keep turn
start begin stop appear grow leave weigh cover let help die travel move run walk wait sleep sit stand have do reach
tell ask give wash call
""")
# After these, "in", "on" or "at" does not say where.
BOUND_TO_PREPOSITION = _words("""
interested interest believe believes believed look looks looked good depend depends focus focuses focused based result
results resulted part effect influence laugh laughed aimed aims comment comments lies lie
""")
CAUSED = _words("caused influenced affected inspired determined decided attracted moved impressed shocked surprised")
# Prepositions that belong to the word before them, and so can end a question.
PREPOSITIONAL = frozenset(
    f"{word} {preposition}"
    for preposition, words in {
        "about": "be talk worry care complain think learn know write concern us",
        "as": "regard consider describe know serve use see treat",
        "at": "aim good look laugh",
        "for": "be intend write design mean use famous know look ask wait stand responsible suitable search call pay",
        "from": "suffer result benefit make learn",
        "in": "interest result lie believe succeed",
        "of": "make consist afraid proud think fond die aware dream",
        "on": "depend focus base rely concentrate feed live insist",
        "to": "refer lead belong relate contribute compare appeal attention similar listen",
        "with": "deal concern satisfy associate connect do agree",
    }.items()
    for word in words.split()
)
VEHICLES = _words("bus car bike bicycle train plane air ship boat taxi subway underground phone email e-mail")
