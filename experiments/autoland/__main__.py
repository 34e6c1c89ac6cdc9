from experiments.autoland.command import main

if __name__ == "__main__":
    main()
